#include "gui/panels/panels.hpp"

#include <map>
#include <utility>

#include "gui/model/course/lesson_model.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

constexpr float knob_row_height = 29;
constexpr float strip_row_height = 25;
constexpr float knobs_top = 34;
constexpr float knobs_foot = 10;

// What is being typed into list knobs, by the knobs' names.
using KnobDrafts = std::map<std::string, std::string>;

struct KnobsOnScreen {
    KnobDrafts drafts;
    u32 requests_met = 0;
};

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
    const double notches = std::max(1.0, (knob.range.most - knob.range.least) / knob.step);
    const auto dragged = slider(canvas, rect, knob.name, real(row.share), real(1 / notches));
    return dragged ? std::optional(slider_text(knob, *dragged)) : std::nullopt;
}

void draw_knob_row(Canvas& canvas, Rect rect, const KnobRow& row, Commands& commands) {
    const auto wanted = draw_knob(canvas, rect, row, canvas.kept<KnobsOnScreen>().drafts);
    if (wanted && *wanted != row.text)
        commands.emplace_back(Latest{"knob " + row.knob->name, SetKnob{row.knob->name, *wanted}});
}

void draw_knobs(Canvas& canvas, Rect rect, const std::vector<KnobRow>& rows, Commands& commands) {
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    Rect title = rect.cut_top(knobs_top).inset(panel_padding, 0);
    title.cut_top(8);
    heading(canvas, title, "Try it");
    rect.cut_bottom(knobs_foot);
    canvas.scrolling(rect, "knobs", {0, real(rows.size()) * knob_row_height}, std::nullopt, [&](Rect content) {
        for (const KnobRow& row : rows)
            draw_knob_row(canvas, content.cut_top(knob_row_height).inset(panel_padding, 0), row, commands);
    });
}

// Two abreast.
void draw_knob_strip(Canvas& canvas, Rect rect, const std::vector<KnobRow>& rows, Commands& commands) {
    Rect line;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (i % 2 == 0) line = rect.cut_top(strip_row_height);
        draw_knob_row(canvas, line.cut_left(rect.w / 2 - 15, 30), rows[i], commands);
    }
}

void ask_for_knobs(Session& session) {
    auto& requests = session.window.knob_requests;
    requests.presented = session.look.present && !requests.presented;
    if (requests.presented || !session.look.present) ++requests.count;
}

}  // namespace

Panel knobs_panel(const Session& session, Controls& controls) {
    const std::vector<KnobRow> rows = knob_rows(session);
    if (rows.empty()) return {};
    controls.keys.push_back({"Teaching", "Go to the knobs; arrows slide, Enter picks", {{"k", ask_for_knobs}}});
    const KnobRequests requests = session.window.knob_requests;
    const bool present = session.look.present;
    const float height = present ? real((rows.size() + 1) / 2) * strip_row_height
                                 : knobs_top + real(rows.size()) * knob_row_height + knobs_foot;
    Panel panel{[rows, requests, present](Canvas& canvas, Rect rect, const Frame& frame) {
                    auto& state = canvas.kept<KnobsOnScreen>();
                    if (frame.moved) state.drafts.clear();
                    if (std::exchange(state.requests_met, requests.count) != requests.count)
                        canvas.focus(rows.front().knob->name);
                    (present ? draw_knob_strip : draw_knobs)(canvas, rect, rows, frame.commands);
                },
                [height](const Canvas&, float) { return height; }};
    if (present && requests.presented) controls.strips.push_back(panel);
    return panel;
}

}  // namespace warpchalk::gui
