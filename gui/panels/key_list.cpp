#include "gui/panels/panels.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// A group's heading has no keys.
struct KeyLine {
    std::string keys;
    std::string words;
};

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
        if (key.ends_with(name)) return key.replace(key.size() - name.size(), name.size(), sign);
    }
    return key;
}

std::vector<KeyLine> key_lines(const std::vector<KeyRow>& rows) {
    std::vector<std::string> groups;
    for (const KeyRow& row : rows)
        if (std::ranges::find(groups, row.group) == groups.end()) groups.push_back(row.group);
    std::vector<std::string> labels(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (const KeyAction& action : rows[i].actions)
            if (action_for_key(rows, action.key) == &action)
                labels[i] += (labels[i].empty() ? "" : " ") + spelt_key(action.key);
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
constexpr float key_name_width = 156;

TextStyle key_meaning_style(const Theme& theme) {
    return theme.body();
}

TextStyle key_name_style(const Theme& theme) {
    return theme.figures().in(theme.chosen);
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
            line.keys.empty()
                ? 38
                : 3 + std::max(paragraph_height(canvas, line.words, key_meaning_style(canvas.theme), room),
                               paragraph_height(canvas, line.keys, key_name_style(canvas.theme), key_name_width));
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
            Rect keys = line.cut_left(key_name_width, 8);
            paragraph(canvas, keys, lines[i].keys, key_name_style(theme));
            paragraph(canvas, line, lines[i].words, key_meaning_style(theme));
        }
    });
    if (canvas.touch(canvas.bounds(), "close keys", 0).clicked || canvas.take_key("Esc") || canvas.take_key("?"))
        commands.emplace_back([](Session& session) { session.listing_keys = false; });
}

}  // namespace

Panel key_list(const std::vector<KeyRow>& rows) {
    return {[lines = key_lines(rows)](Canvas& canvas, Rect, const Frame& frame) {
        draw_key_list(canvas, lines, frame.commands);
    }};
}

const KeyAction* action_for_key(const std::vector<KeyRow>& rows, const std::string& key) {
    const KeyAction* chosen = nullptr;
    KeyRank highest = KeyRank::window;
    for (const KeyRow& row : rows) {
        const auto found = std::ranges::find(row.actions, key, &KeyAction::key);
        if (found == row.actions.end() || row.rank < highest) continue;
        chosen = &*found;
        highest = row.rank;
    }
    return chosen == nullptr && is_capital(key) ? action_for_key(rows, lower_case(key)) : chosen;
}

}  // namespace warpchalk::gui
