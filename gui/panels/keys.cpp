#include "gui/panels/keys.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "gui/draw/widgets.hpp"
#include "gui/model/session/look.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/memory_model.hpp"

namespace warpchalk::gui {
namespace {

struct KeyListState {
    bool open = false;
};

// A group's heading has no keys.
struct KeyLine {
    std::string keys;
    std::string words;
};

KeyRow view_keys() {
    KeyRow row{.group = "Looking", .meaning = "Choose a view", .label = "1 to " + std::to_string(views().size())};
    for (const View& view : views())
        row.actions.push_back({std::to_string(row.actions.size() + 1), ShowView{std::string(view.name)}});
    return row;
}

void stop_following(Session& session) {
    session.finding.reset();
    Follow{}(session);
}

bool is_capital(const std::string& key) {
    return key.size() == 1 && key[0] >= 'A' && key[0] <= 'Z';
}

std::string spelt_key(std::string key) {
    if (is_capital(key)) return "Shift+" + key;
    if (key.size() == 1 && key[0] >= 'a' && key[0] <= 'z') key[0] = static_cast<char>(key[0] - 'a' + 'A');
    for (const auto& [name, sign] : {std::pair<std::string_view, std::string_view>{"PageDown", "PgDn"},
                                     {"PageUp", "PgUp"},
                                     {"Left", "←"},
                                     {"Right", "→"},
                                     {"Up", "↑"},
                                     {"Down", "↓"}}) {
        if (key.ends_with(name)) key.replace(key.size() - name.size(), name.size(), sign);
    }
    return key;
}

std::vector<KeyLine> key_lines(const std::vector<KeyRow>& rows) {
    std::vector<std::string> groups;
    for (const KeyRow& row : rows)
        if (std::ranges::find(groups, row.group) == groups.end()) groups.push_back(row.group);
    std::vector<std::string> labels(rows.size());
    std::set<std::string> taken;
    for (std::size_t i = rows.size(); i-- > 0;) {
        for (const KeyAction& action : rows[i].actions)
            if (taken.insert(action.key).second) labels[i] += (labels[i].empty() ? "" : "  ") + spelt_key(action.key);
        if (!rows[i].label.empty() && (rows[i].actions.empty() || !labels[i].empty())) labels[i] = rows[i].label;
    }
    std::vector<KeyLine> lines;
    for (const std::string& group : groups) {
        lines.push_back({"", group});
        for (std::size_t i = 0; i < rows.size(); ++i)
            if (rows[i].group == group && !labels[i].empty()) lines.push_back({labels[i], rows[i].meaning});
        if (lines.back().keys.empty()) lines.pop_back();
    }
    return lines;
}

constexpr float key_column_width = 480;
constexpr float key_name_width = 136;

TextStyle key_meaning_style(const Theme& theme) {
    return theme.body().sized(14.5F);
}

// In the content's coordinates. A column ends between groups, once it has its share of the lines.
std::vector<Rect> key_line_places(const Canvas& canvas, const std::vector<KeyLine>& lines, float width) {
    const float columns = std::max(1.0F, std::floor(width / key_column_width));
    const float column = width / columns;
    std::vector<Rect> places;
    float total = 0;
    for (const KeyLine& line : lines) {
        const float room = column - key_name_width - 32;
        const float height =
            line.keys.empty() ? 38 : paragraph_height(canvas, line.words, key_meaning_style(canvas.theme), room) + 4;
        places.push_back({0, total, column - 24, height});
        total += height;
    }
    float top = 0;
    float index = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].keys.empty()) {
            std::size_t last = i;
            while (last + 1 < lines.size() && !lines[last + 1].keys.empty()) ++last;
            const float wanted = std::floor((places[i].y + places[last].bottom()) / 2 / total * columns);
            if (i > 0 && wanted > index) {
                ++index;
                top = places[i].y;
            }
        }
        places[i].x = index * column;
        places[i].y -= top;
    }
    return places;
}

void draw_key_list(Canvas& canvas, const std::vector<KeyLine>& lines, Commands& commands) {
    const Theme& theme = canvas.theme;
    const float width = std::min(canvas.bounds().w - 16, 1540.0F);
    const std::vector<Rect> places = key_line_places(canvas, lines, width - 60);
    const float height = std::ranges::max(places, {}, &Rect::bottom).bottom();
    const Rect area = sheet(canvas, {width, height + 80}, "Keys");
    if (height > area.h) canvas.focus("key list");
    canvas.scrolling(area, "key list", {0, height}, std::nullopt, [&](Rect content) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            Rect line{content.x + places[i].x + 2, content.y + places[i].y, places[i].w, places[i].h};
            if (lines[i].keys.empty()) {
                heading(canvas, line.cut_bottom(26), lines[i].words, theme.accent);
                continue;
            }
            canvas.text_in(line.cut_left(key_name_width, 8).cut_top(21), lines[i].keys, theme.code().in(theme.chosen));
            paragraph(canvas, line, lines[i].words, key_meaning_style(theme));
        }
    });
    if (canvas.touch(canvas.bounds(), "close keys", 0).clicked || canvas.take_key("Esc") || canvas.take_key("?"))
        commands.emplace_back(ToggleKeyList{});
}

std::vector<KeyRow> moving_keys() {
    const std::string group = "Moving";
    return {
        {group, "Play or pause", {{"Space", TogglePlay{}}}},
        {group, "Step, step back", {{"Right", StepForward{}}, {"Left", StepBack{}}}},
        {group, "Scrub by a twentieth of the run", {{"Shift+Right", ScrubBy{0.05}}, {"Shift+Left", ScrubBy{-0.05}}}},
        {group, "Go to the start, the end", {{"Home", ScrubTo{0}}, {"End", ScrubTo{1}}}},
        {group,
         "Step by access, source line, instruction",
         {{"a", SetUnit{Unit::access}}, {"l", SetUnit{Unit::line}}, {"i", SetUnit{Unit::instruction}}}},
        {group, "Play faster, slower", {{"+", ChangeSpeed{1}}, {"=", ChangeSpeed{1}}, {"-", ChangeSpeed{-1}}}, "+  -"},
        {group, "Go to the next finding", {{"n", GoToNextFinding{}}}},
    };
}

std::vector<KeyRow> looking_keys() {
    const std::string group = "Looking";
    return {
        view_keys(),
        {group, "Follow the next, the previous thread", {{"Down", FollowNeighbour{1}}, {"Up", FollowNeighbour{-1}}}},
        {group, "Step through only that thread, or all", {{"f", ToggleOnlyFollowed{}}}},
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
        {group, "Light or dark theme", {{"t", ToggleTheme{}}}},
        {group,
         "Larger, smaller, the usual size",
         {{"Ctrl++", ChangeZoom{1}}, {"Ctrl+-", ChangeZoom{-1}}, {"Ctrl+0", ChangeZoom{0}}},
         "Ctrl +  -  0"},
        {group, "List the keys", {{"?", ToggleKeyList{}}}},
        {group, "Quit", {{"Ctrl+Q", [](Session& session) { session.wants_quit = true; }}}},
    };
}

}  // namespace

void add_window_keys(const Session&, Scene& scene) {
    for (const std::vector<KeyRow>& rows : {moving_keys(), looking_keys(), frame_keys()})
        scene.keys.insert(scene.keys.end(), rows.begin(), rows.end());
}

void add_key_list(const Session& session, Scene& scene) {
    const std::string group = "The " + std::string(scene.view->title) + " view";
    for (const StageKey& key : scene.stage.keys)
        scene.keys.push_back(
            {group, key.meaning, {{key.typed == ' ' ? "Space" : std::string{key.typed}, key.command}}});
    if (!session.feature<KeyListState>().open) return;
    scene.overlays.push_back({[lines = key_lines(scene.keys)](Canvas& canvas, Rect, const Frame& frame) {
        draw_key_list(canvas, lines, frame.commands);
    }});
}

void ToggleKeyList::operator()(Session& session) const {
    bool& open = session.feature<KeyListState>().open;
    open = !open;
}

Command command_for_key(const std::vector<KeyRow>& rows, const std::string& key) {
    for (const KeyRow& row : std::views::reverse(rows)) {
        const auto found = std::ranges::find(row.actions, key, &KeyAction::key);
        if (found != row.actions.end()) return found->command;
    }
    return is_capital(key) ? command_for_key(rows, {static_cast<char>(key[0] - 'A' + 'a')}) : nullptr;
}

}  // namespace warpchalk::gui
