#include "gui/panels/knobs_panel.hpp"

#include <map>
#include <utility>

#include "gui/draw/widgets.hpp"
#include "gui/model/panels/lesson_model.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

constexpr float knob_row_height = 29;
constexpr float knobs_top = 34;
constexpr float knobs_foot = 10;

// What is being typed into list knobs, by the knobs' names.
using KnobDrafts = std::map<std::string, std::string>;

struct KnobsOnScreen {
    KnobDrafts drafts;
    u32 requests_met = 0;
};

// Counts the times that the user has asked for the keyboard to go to the first knob.
struct KnobRequests {
    static constexpr bool outlives_target = true;
    u32 count = 0;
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
            if (wanted && *wanted != row.text)
                commands.emplace_back(Latest{"knob " + row.knob->name, SetKnob{row.knob->name, *wanted}});
        }
    });
}

}  // namespace

void add_knobs(const Session& session, Scene& scene) {
    const std::vector<KnobRow> rows = knob_rows(session);
    if (rows.empty()) return;
    scene.keys.push_back({"Teaching",
                          "Go to the knobs; arrows choose one and turn it",
                          {{"k", [](Session& changed) { ++changed.feature<KnobRequests>().count; }}}});
    const u32 requests = session.feature<KnobRequests>().count;
    scene.knobs = {[rows, requests](Canvas& canvas, Rect rect, const Frame& frame) {
                       auto& state = canvas.kept<KnobsOnScreen>();
                       if (frame.moved) state.drafts.clear();
                       if (std::exchange(state.requests_met, requests) != requests)
                           canvas.focus(rows.front().knob->name);
                       draw_knobs(canvas, rect, rows, state.drafts, frame.commands);
                   },
                   [height = knobs_height(rows)](const Canvas&, float) { return height; }};
}

}  // namespace warpchalk::gui
