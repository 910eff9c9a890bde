#include "gui/panels/source_panel.hpp"

#include <cmath>

#include "gui/draw/widgets.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {
namespace {

constexpr float source_top = 34;
constexpr float roomy_source_row = 24;
constexpr float tight_source_row = 18.5F;

struct SourceMetrics {
    TextStyle style;
    float column = 0;
    float gutter = 0;
    std::vector<SourceRow> rows;
    float launch = 0;

    // `bar` is the room to leave for a scroll bar.
    SourceMetrics(const Canvas& canvas, const SourceModel& model, float width, float bar) {
        const std::size_t digits = model.file != nullptr ? std::to_string(model.file->lines.size()).size() : 1;
        // The larger type is for sources that it does not break.
        for (const float size : {14.5F, 13.5F, 12.7F}) {
            style = canvas.theme.code().sized(size);
            column = canvas.width("0", style);
            gutter = 20 + 7.5F * real(std::max<std::size_t>(2, digits));
            rows = source_rows(model, static_cast<u32>((width - gutter - 6 - bar) / column));
            if (std::ranges::all_of(rows, &SourceRow::first)) break;
        }
        if (!model.launch.empty())
            launch = paragraph_height(canvas, model.launch, style, launch_room(model, width)) + 12;
    }

    static float launch_room(const SourceModel& model, float width) {
        return width - (model.launch_number.empty() ? 44.0F : 110.0F);
    }
};

Colour token_colour(const Theme& theme, inspect::TokenKind kind) {
    switch (kind) {
        case inspect::TokenKind::keyword:
        case inspect::TokenKind::type:
        case inspect::TokenKind::directive:
            return theme.keyword;
        case inspect::TokenKind::builtin:
            return theme.builtin;
        case inspect::TokenKind::number:
        case inspect::TokenKind::string:
            return theme.literal;
        case inspect::TokenKind::comment:
            return theme.muted;
        default:
            return theme.text;
    }
}

// The bytes of a row that are underlined.
std::pair<u32, u32> underlined_part(const SourceModel& model, const SourceRow& row) {
    if (!model.underline || row.line < model.underline->line || row.line > model.underline->end_line) return {};
    const inspect::SourceRange& range = *model.underline;
    return {std::clamp(row.line == range.line ? range.column - 1 : 0, row.begin, row.end),
            std::clamp(row.line == range.end_line ? range.end_column - 1 : row.end, row.begin, row.end)};
}

void draw_code(Canvas& canvas, Point start, const SourceModel& model, const SourceRow& row, const TextStyle& style) {
    std::string text(model.file->lines[row.line - 1].substr(row.begin, row.end - row.begin));
    std::ranges::replace(text, '\t', ' ');
    const auto [from, to] = underlined_part(model, row);
    const auto x_of = [&](u32 byte) {
        return start.x + canvas.width(std::string_view(text).substr(0, byte - row.begin), style);
    };
    const auto draw = [&](u32 begin, u32 end, Colour colour) {
        begin = std::max(begin, row.begin);
        end = std::min(end, row.end);
        if (begin >= end) return;
        canvas.text({x_of(begin), start.y}, std::string_view(text).substr(begin - row.begin, end - begin),
                    style.in(colour));
    };
    for (const inspect::Highlight& token : model.file->tokens[row.line - 1]) {
        const Colour colour = token_colour(canvas.theme, token.kind);
        draw(token.begin, std::min(token.end, from), colour);
        draw(std::max(token.begin, to), token.end, colour);
    }
    if (from >= to) return;
    draw(from, to, canvas.theme.accent);
    canvas.fill({x_of(from), start.y + style.size * 0.58F, x_of(to) - x_of(from), 1.3F}, canvas.theme.accent);
}

void draw_mark(Canvas& canvas, Rect band, const LineMark& mark, u32 line, Commands& commands) {
    const TextStyle style{Face::bold, 12.5F, mark.error ? canvas.theme.on_bright : canvas.theme.bad};
    const Rect box = band.cut_right(canvas.width(mark.text, style) + 10).with_height(17);
    if (mark.error) canvas.fill(box, canvas.theme.bad, 4);
    canvas.text(box.centre(), mark.text, style, Align::centre);
    const Touch touch = canvas.touch(box, "mark", line);
    if (touch.hovered) canvas.tooltip(mark.tip);
    if (touch.clicked && mark.finding) commands.emplace_back(GoToFinding{*mark.finding});
}

void draw_source_row(Canvas& canvas, Rect band, const SourceModel& model, const SourceRow& row,
                     const SourceMetrics& sizes, Commands& commands) {
    const Theme& theme = canvas.theme;
    const auto mark = model.marks.find(row.line);
    if (row.line == model.line) {
        canvas.fill(band.inset(4, 0), mix(theme.panel, theme.accent, 0.17F), row.first && row.last ? 4 : 0);
    }
    if (mark != model.marks.end()) canvas.fill({band.x + 4, band.y + 2, 3, band.h - 4}, theme.bad, 1);
    if (row.first) {
        canvas.text({band.x + sizes.gutter - 10, band.centre().y}, std::to_string(row.line), theme.index().sized(12),
                    Align::right);
    }
    draw_code(canvas, {band.x + sizes.gutter + real(row.indent) * sizes.column, band.centre().y}, model, row,
              sizes.style);
    if (mark != model.marks.end() && row.last) draw_mark(canvas, band.inset(6, 0), mark->second, row.line, commands);
}

void draw_launch_line(Canvas& canvas, Rect box, const SourceModel& model, const TextStyle& style, float room) {
    canvas.fill(box, canvas.theme.raised, 6);
    canvas.text({box.right() - 8, box.centre().y}, model.launch_number, canvas.theme.note(), Align::right);
    Rect words{box.x + 14, box.y + 6, room, box.h};
    paragraph(canvas, words, model.launch, style);
}

}  // namespace

float source_height(const Canvas& canvas, const SourceModel& model, float width) {
    // Marks come and go as a knob is dragged, and must not move that knob: one spare row is kept for them.
    SourceModel unmarked = model;
    unmarked.marks.clear();
    const SourceMetrics sizes(canvas, unmarked, width, 0);
    return source_top + real(sizes.rows.size() + 1) * roomy_source_row + sizes.launch + 16;
}

void draw_source(Canvas& canvas, Rect rect, const SourceModel& model, bool moved, Commands& commands) {
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    SourceMetrics sizes(canvas, model, rect.w, 0);
    Rect title = rect.cut_top(source_top).inset(panel_padding, 0);
    title.cut_top(8);
    heading(canvas, title.cut_left(80), model.title);
    canvas.text_in(title, model.file_name, canvas.theme.note().sized(12.5F), Align::right);
    rect.cut_bottom(8);
    if (sizes.launch > 0) {
        draw_launch_line(canvas, rect.cut_bottom(sizes.launch, 6).inset(8, 0), model, sizes.style,
                         SourceMetrics::launch_room(model, rect.w));
    }
    if (model.file == nullptr) {
        canvas.text_in(rect, "This run came without its source.", canvas.theme.note(), Align::centre);
        return;
    }

    const float pitch =
        std::clamp(rect.h / real(std::max<std::size_t>(1, sizes.rows.size())), tight_source_row, roomy_source_row);
    if (pitch * real(sizes.rows.size()) > rect.h + 0.5F) {
        sizes = SourceMetrics(canvas, model, rect.w, 10);
        rect.h = std::floor(rect.h / pitch) * pitch;
    }
    std::optional<Rect> reveal;
    const auto current = std::ranges::find(sizes.rows, model.line_in_sight, &SourceRow::line);
    if (moved && current != sizes.rows.end()) {
        const float margin = std::floor(rect.h / pitch / 3) * pitch;
        const float top = real(current - sizes.rows.begin()) * pitch;
        reveal = model.line == 0 ? Rect{0, top, 0, rect.h} : Rect{0, top - margin, 0, 2 * margin + pitch};
    }
    canvas.scrolling(rect, "source", {0, pitch * real(sizes.rows.size())}, reveal, [&](Rect content) {
        for (const SourceRow& row : sizes.rows) {
            const Rect band{content.x, content.y, content.w, pitch};
            content.y += pitch;
            if (band.bottom() > rect.y + 1 && band.y < rect.bottom() - 1)
                draw_source_row(canvas, band, model, row, sizes, commands);
        }
    });
}

}  // namespace warpchalk::gui
