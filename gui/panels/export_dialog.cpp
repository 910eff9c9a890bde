#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "gui/model/files/file_names.hpp"
#include "gui/model/files/slides.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

struct TypedExport {
    u64 opening = 0;
    ExportForm form;
};

std::string extension_of(ExportFormat format) {
    return std::array{".png", ".gif", ".html", ".cu", ".svg", ".pdf"}[static_cast<std::size_t>(format)];
}

struct ExportChoice {
    ExportFormat format = ExportFormat::png;
    std::optional<SlideKind> kind;
    ExportLayout layout = ExportLayout::window;

    std::string unused_path(const Session& session) const {
        const std::string name = kind == SlideKind::bookmarks ? session.window.lecture.lecture->path : session.name();
        return unused_name(session.files(), name, extension_of(format));
    }
};

struct OpenExportSheet {
    ExportChoice choice;

    void operator()(Session& session) const {
        const SlideKind kind = choice.kind.value_or(SlideKind::steps);
        SlideRange range = usual_range(session, choice.format, kind, std::nullopt);
        // Of a run too long to take whole, the steps from here.
        if (range.last < all_slides(session, kind).last)
            range = usual_range(session, choice.format, kind, step_number(session));
        auto& state = session.window.export_sheet;
        state = {.open = true,
                 .openings = state.openings + 1,
                 .format = choice.format,
                 .kind = choice.kind,
                 .layout = choice.layout,
                 .form = {whole_path(session.files(), choice.unused_path(session)), std::to_string(range.first),
                          std::to_string(range.last), session.look.present},
                 .range = "of " + slide_count_text(session, kind)};
        if (choice.format == ExportFormat::gif)
            state.range += fmt::format(", at the timeline's speed of {}×", session.playback.speed);
        session.playback.playing = false;
    }
};

void close_export_sheet(Session& session) {
    session.window.export_sheet.open = false;
}

u64 typed_step(const std::string& text) {
    if (const std::optional<u64> number = number_in<u64>(text)) return *number;
    throw InputError(fmt::format("'{}' is not a whole number.", text));
}

struct SubmitExport {
    ExportForm form;

    void operator()(Session& session) const {
        auto& state = session.window.export_sheet;
        if (!state.open) return;
        ExportOrder order{.format = state.format,
                          .path = whole_path(session.files(), form.path),
                          .layout = state.layout,
                          .speed = session.playback.speed};
        if (!order.path.ends_with(extension_of(state.format))) order.path += extension_of(state.format);
        if (session.files().exists(order.path) && std::exchange(state.replacing, order.path) != order.path) {
            state.problem = "That file is there already. Export again to replace it.";
            return;
        }
        try {
            if (state.kind) order.range = SlideRange{*state.kind, typed_step(form.first), typed_step(form.last)};
            Session shown = session;
            close_export_sheet(shown);
            shown.look.present = form.large_text;
            session.platform->save_export(shown, order);
            state.open = false;
            session.notice = "Saved " + order.path;
        } catch (const std::runtime_error& error) {
            state.problem = error.what();
        }
    }
};

// In the current folder, and never over another file.
struct ExportAtOnce {
    ExportChoice choice;

    void operator()(Session& session) const {
        ExportOrder order{.format = choice.format, .path = choice.unused_path(session), .layout = choice.layout};
        if (choice.kind) order.range = all_slides(session, *choice.kind);
        try {
            session.platform->save_export(session, order);
            session.notice = !session.platform->only_downloads_pictures
                                 ? "Saved " + order.path + " in the current folder."
                             : choice.format == ExportFormat::pdf ? "Choose \"Save as PDF\" as the printer."
                                                                  : "Saved " + order.path + ".";
        } catch (const std::runtime_error& error) {
            session.notice = error.what();
        }
    }
};

void draw_export_sheet(Canvas& canvas, const ExportSheet& state, Commands& commands) {
    const Theme& theme = canvas.theme;
    auto& typed = canvas.kept<TypedExport>();
    if (typed.opening != state.openings) {
        typed = {state.openings, state.form};
        canvas.focus("export-path");
    }
    ExportForm& form = typed.form;
    constexpr std::array titles{"Export a picture",  "Export an animation",
                                "Export a web page", "Export a standalone program",
                                "Export a figure",   "Export a PDF"};
    const bool is_drawn = state.format != ExportFormat::program && state.layout == ExportLayout::window;
    const float rows = 1 + real(state.kind.has_value()) + real(is_drawn);
    Rect area = sheet(canvas, {760, 156 + 44 * rows}, titles[static_cast<std::size_t>(state.format)]);
    const auto row_named = [&](std::string_view label) {
        Rect row = area.cut_top(32, 12);
        canvas.text_in(row.cut_left(96), label, theme.body().in(theme.muted));
        return row;
    };
    bool submitted = canvas.text_field(row_named("File"), "export-path", form.path);
    if (state.kind) {
        Rect row = row_named("From");
        submitted |= canvas.text_field(row.cut_left(120), "export-first", form.first);
        canvas.text_in(row.cut_left(44), "to", theme.body().in(theme.muted), Align::centre);
        submitted |= canvas.text_field(row.cut_left(120, 14), "export-last", form.last);
        canvas.text_in(row, state.range, theme.body().in(theme.muted));
    }
    if (is_drawn) {
        Rect row = row_named("Large text");
        if (toggle(canvas, row.cut_left(44, 14), "export-large", form.large_text)) form.large_text = !form.large_text;
        canvas.text_in(row, "As in present mode, for a projector or a phone", theme.note());
    }
    Rect buttons = area.cut_bottom(34, 6);
    canvas.text_in(area, state.problem, theme.note().in(theme.bad));
    buttons = buttons.cut_right(230);
    submitted |= button(canvas, buttons.cut_left(110, 10), "export-now", "Export", Emphasis::primary);
    if (submitted) commands.emplace_back(SubmitExport{form});
    if (button(canvas, buttons, "export-cancel", "Cancel") || canvas.take_key("Esc"))
        commands.emplace_back(close_export_sheet);
}

}  // namespace

void add_exports(const Session& session, Controls& controls) {
    controls.keys.push_back({"The window", "Export this picture as a PNG", {{"e", ExportAtOnce{}}}});
    const bool in_browser = session.platform->only_downloads_pictures;
    const auto offer = [&](const std::string& label, ExportChoice choice) {
        using enum ExportFormat;
        if (!in_browser) {
            controls.export_menu.add(label + "…", OpenExportSheet{choice});
        } else if (choice.format == png || choice.format == svg || choice.format == pdf) {
            controls.export_menu.add(label, ExportAtOnce{choice});
        }
    };
    offer(in_browser ? "This step, as a picture (e)" : "This step, as a picture (PNG)", {});
    offer("The stage, as a figure (SVG)", {.format = ExportFormat::svg, .layout = ExportLayout::figure});
    offer("The stage, as a figure (PDF)", {.format = ExportFormat::pdf, .layout = ExportLayout::figure});
    offer("Steps, as an animation (GIF)", {ExportFormat::gif, SlideKind::steps});
    offer("Steps, as a web page (HTML)", {ExportFormat::html, SlideKind::steps});
    for (const SlideKind kind : {SlideKind::bookmarks, SlideKind::pages}) {
        if (all_slides(session, kind).last == 0) continue;
        const std::string what = kind == SlideKind::bookmarks ? "The lecture" : "The lesson's pages";
        offer(what + ", as a web page (HTML)", {ExportFormat::html, kind});
        offer(what + ", as slides (PDF)", {ExportFormat::pdf, kind});
        offer(what + ", as a handout (PDF)", {ExportFormat::pdf, kind, ExportLayout::handout});
        offer(what + ", as a worksheet and its key (PDF)", {ExportFormat::pdf, kind, ExportLayout::worksheet});
    }
    if (session.target.scenario) offer("A standalone program (.cu)", {ExportFormat::program});
    const auto& state = session.window.export_sheet;
    if (!state.open) return;
    controls.overlays.push_back(
        {[state](Canvas& canvas, Rect, const Frame& frame) { draw_export_sheet(canvas, state, frame.commands); }});
}

}  // namespace warpchalk::gui
