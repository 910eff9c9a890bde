#include "gui/panels/knobs_panel.hpp"

#include "gui/draw/widgets.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

constexpr float knob_row_height = 29;
constexpr float knobs_top = 34;
constexpr float knobs_foot = 10;

// Returns the value that the user has asked for.
std::optional<std::string> draw_knob(Canvas& canvas, Rect rect, const KnobRow& row, KnobDrafts& drafts) {
    const Knob& knob = *row.knob;
    canvas.text_in(rect.cut_left(134, 10), knob.label, canvas.theme.body().sized(14.5F));
    if (knob.kind() == KnobKind::choice) {
        std::vector<MenuItem> items;
        items.reserve(knob.choices.size());
        for (const std::string& choice : knob.choices) items.push_back({choice, choice == row.text});
        const auto picked = dropdown(canvas, rect.inset(0, 2), knob.name, row.text, items);
        return picked ? std::optional(knob.choices[*picked]) : std::nullopt;
    }
    if (knob.kind() == KnobKind::list) {
        std::string& draft = drafts.try_emplace(knob.name, row.text).first->second;
        return canvas.text_field(rect.inset(0, 2), knob.name, draft) ? std::optional(draft) : std::nullopt;
    }
    const Rect value = rect.cut_right(50, 10);
    if (knob.kind() == KnobKind::toggle) {
        const bool on = row.share > 0;
        canvas.text_in(value, on ? "on" : "off", canvas.theme.code(), Align::right);
        return toggle(canvas, rect, knob.name, on) ? std::optional(knob_text(!on)) : std::nullopt;
    }
    canvas.text_in(value, row.text, canvas.theme.code(), Align::right);
    const auto dragged = slider(canvas, rect, knob.name, real(row.share));
    return dragged ? std::optional(slider_text(knob, *dragged)) : std::nullopt;
}

}  // namespace

float knobs_height(const std::vector<KnobRow>& rows) {
    return rows.empty() ? 0 : knobs_top + real(rows.size()) * knob_row_height + knobs_foot;
}

void draw_knobs(Canvas& canvas, Rect rect, const std::vector<KnobRow>& rows, KnobDrafts& drafts, Commands& commands) {
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    Rect title = rect.cut_top(knobs_top).inset(panel_padding, 0);
    title.cut_top(8);
    heading(canvas, title, "Try it");
    rect.cut_bottom(knobs_foot);
    canvas.scrolling(rect, "knobs", {0, real(rows.size()) * knob_row_height}, std::nullopt, [&](Rect content) {
        for (const KnobRow& row : rows) {
            const auto wanted =
                draw_knob(canvas, content.cut_top(knob_row_height).inset(panel_padding, 0), row, drafts);
            if (wanted && *wanted != row.text) commands.emplace_back(SetKnob{row.knob->name, *wanted});
        }
    });
}

}  // namespace warpchalk::gui
