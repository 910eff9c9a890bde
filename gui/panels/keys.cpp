#include "gui/panels/panels.hpp"

#include "gui/model/session/look.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/memory_model.hpp"

namespace warpchalk::gui {
namespace {

KeyRow view_keys() {
    constexpr std::size_t digits = 9;  // A later view has a letter of its own.
    KeyRow row{.group = "Looking", .meaning = "Choose a view", .label = "1 to " + std::to_string(digits)};
    for (const View& view : views().first(digits))
        row.actions.push_back({std::to_string(row.actions.size() + 1), ShowView{std::string(view.name)}});
    return row;
}

void stop_following(Session& session) {
    session.finding.reset();
    Follow{}(session);
}

std::vector<KeyRow> moving_keys() {
    const std::string group = "Moving";
    return {
        {group, "Play or pause", {{"Space", toggle_play}}},
        {group, "Step, step back", {{"Right", step_forward}, {"Left", step_back}}},
        {group, "Scrub by a twentieth of the run", {{"Shift+Right", ScrubBy{0.05}}, {"Shift+Left", ScrubBy{-0.05}}}},
        {group, "Go to the start, the end", {{"Home", ScrubTo{0}}, {"End", ScrubTo{1}}}},
        {group,
         "Step by access, source line, instruction",
         {{"a", SetUnit{Unit::access}}, {"l", SetUnit{Unit::line}}, {"i", SetUnit{Unit::instruction}}}},
        {group, "Play faster, slower", {{"+", ChangeSpeed{1}}, {"=", ChangeSpeed{1}}, {"-", ChangeSpeed{-1}}}, "+  -"},
        {group, "Go to the next finding", {{"n", go_to_next_finding}}},
    };
}

std::vector<KeyRow> looking_keys() {
    const std::string group = "Looking";
    return {
        view_keys(),
        {group, "Follow the next, the previous thread", {{"Down", FollowNeighbour{1}}, {"Up", FollowNeighbour{-1}}}},
        {group, "Step through only that thread, or all", {{"f", toggle_only_followed}}},
        {group, "Stop following; cancel a run", {{"Esc", stop_following}}},
        {group, "Next, previous pass of a shared access", {{"]", TurnPass{1}}, {"[", TurnPass{-1}}}},
        {"Teaching", "Next, previous page", {{"PageDown", TurnPage{1}}, {"PageUp", TurnPage{-1}}}},
        {"Teaching", "Reveal the answer", {{"r", RevealAnswer{}}}},
    };
}

std::vector<KeyRow> frame_keys() {
    const std::string group = "The window";
    return {
        {group, "Next, previous control; Enter presses it, and arrows move a slider", {}, "Tab  Shift+Tab"},
        {group, "Light or dark theme", {{"t", toggle_theme}}},
        {group,
         "Larger, smaller, the usual size",
         {{"Ctrl++", ChangeZoom{1}}, {"Ctrl+-", ChangeZoom{-1}}, {"Ctrl+0", ChangeZoom{0}}},
         "Ctrl +  -  0"},
        {group, "List the keys", {{"?", list_keys}}},
        {group, "Quit", {{"Ctrl+Q", [](Session& session) { session.wants_quit = true; }}}},
    };
}

}  // namespace

void add_window_keys(Controls& controls) {
    for (const std::vector<KeyRow>& rows : {moving_keys(), looking_keys(), frame_keys()})
        controls.keys.insert(controls.keys.end(), rows.begin(), rows.end());
}

}  // namespace warpchalk::gui
