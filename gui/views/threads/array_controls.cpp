// What the reader does to an array by its name or its chip: pin, hide, move, reshape, zoom and pan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gui/draw/drag.hpp"
#include "gui/model/threads/array_claims.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

struct ArrayAction {
    std::string key;    // While the name has the keyboard. Either this or the label may be empty.
    std::string label;  // In the menu.
    Command command;
    bool ticked = false;
};

using ArrayActions = std::vector<ArrayAction>;

// It takes the other's place, and those between make way.
Command moved_to(std::span<const ArrayPlace> places, const std::string& key, const std::string& other) {
    std::vector<std::string> order;
    for (const ArrayPlace& place : places) {
        if (!is_listed(order, place.key)) order.push_back(place.key);
    }
    const auto to = std::ranges::find(order, other) - order.begin();
    std::erase(order, key);
    order.insert(order.begin() + to, key);
    return SetShown{"order", fmt::to_string(fmt::join(order, ", "))};
}

void add_placing(ArrayActions& actions, const ShowOptions& options, const std::string& key,
                 std::span<const ArrayPlace> places) {
    const bool pinned = is_listed(options.pinned, key);
    actions.push_back({"p", "Pin to the stage (p)",
                       PlaceArray{key, pinned ? PlaceArray::As::usual : PlaceArray::As::pinned}, pinned});
    actions.push_back({"Delete", "Hide (Delete)", PlaceArray{key, PlaceArray::As::hidden}});
    const ArrayPlace* before = nullptr;
    const ArrayPlace* after = nullptr;
    bool passed = false;
    for (const ArrayPlace& place : places) {
        passed |= place.key == key;
        if (place.key != key && place.rect.w > 0 && after == nullptr) (passed ? after : before) = &place;
    }
    if (before != nullptr)
        actions.push_back({"Shift+Left", "Move earlier (Shift+Left)", moved_to(places, key, before->key)});
    if (after != nullptr)
        actions.push_back({"Shift+Right", "Move later (Shift+Right)", moved_to(places, key, after->key)});
}

void add_looking(ArrayActions& actions, const std::string& key, const ArrayMap& map) {
    const CellWindow& window = map.window;
    const auto look = [&](ArraySight sight) { return LookAt{key, sight.around, sight.span}; };
    actions.push_back({"+", "Zoom in (+)", look(zoomed(map.form, window, true))});
    actions.push_back({"=", "", actions.back().command});
    actions.push_back({"-", window.whole() ? "" : "Zoom out (-)", look(zoomed(map.form, window, false))});
    const auto across = static_cast<s64>(window.columns + 3) / 4;
    const auto down = static_cast<s64>(window.rows + 3) / 4;
    const bool deep = window.layers * window.fold_layers < window.all_layers();
    for (const auto& [name, label, x, y, z] :
         {std::tuple<const char*, const char*, s64, s64, s64>{"Left", "", -across, 0, 0},
          {"Right", "", across, 0, 0},
          {"Up", "", 0, -down, 0},
          {"Down", "", 0, down, 0},
          {"[", deep ? "Earlier layer ([)" : "", 0, 0, -1},
          {"]", deep ? "Later layer (])" : "", 0, 0, 1}}) {
        if (!window.whole()) actions.push_back({name, label, look(panned(map.form, window, x, y, z))});
    }
    if (map.looked_at) actions.push_back({"0", "Follow the threads again (0)", LookAt{key}});
}

void add_shaping(ArrayActions& actions, const ShowOptions& options, const ShownArray& shown, const ArrayMap* map) {
    const std::string key = shown.key();
    const u64 channels = map != nullptr ? map->form.channels : 0;
    const u64 width = map != nullptr ? map->form.width : 0;
    for (const auto& [number, label] : {std::pair<u64, const char*>{1, "As an image"},
                                        {3, "As an image, 3 elements to a pixel"},
                                        {4, "As an image, 4 elements to a pixel"}}) {
        if (number > 1 && (width == 0 || width % number != 0 || !shown.array.element.fields.empty())) continue;
        const std::optional<u64> off = options.images.contains("") ? std::optional<u64>(0) : std::nullopt;
        actions.push_back(
            {"", label, SetForArray{"image", key, channels == number ? off : number}, channels == number});
    }
    if (shown.array.name.empty() || shown.array.scalar) return;
    const auto own_shape = [key](Session& session) {
        for (const char* option : {"width", "height"}) SetForArray{option, key}(session);
    };
    actions.push_back(
        {"", "Its own shape", own_shape, !options.widths.contains(key) && !options.heights.contains(key)});
    for (const u64 likely : shown.likely_widths) {
        actions.push_back({"", fmt::format("{} wide", likely), SetForArray{"width", key, likely},
                           options.widths.contains(key) && likely == width});
    }
    for (const u64 likely : shown.likely_widths) {
        if (width == 0 || likely < 4 || likely * width >= shown.count || shown.count % (likely * width) != 0) continue;
        actions.push_back({"", fmt::format("In layers of {} rows", likely), SetForArray{"height", key, likely},
                           likely == map->form.layer_rows});
    }
}

// `actions_now` is called only while they can be chosen.
template <typename Actions>
void draw_name_with_menu(const PaintContext& context, Rect& line, const std::string& id, const std::string& key,
                         std::string_view name, std::span<const ArrayPlace> places, const Actions& actions_now) {
    Canvas& canvas = context.canvas;
    const Theme& theme = context.theme;
    const TextStyle style{Face::bold, 14.5F, theme.text};
    const bool pinned = is_listed(context.model.options.pinned, key);
    const Rect anchor = line.cut_left(canvas.width(name, style) + 14, 5);
    const Touch touch = canvas.touch(anchor, id);
    const Drag drag = drag_of(canvas, id, touch);
    draw_excerpt(canvas, {anchor.x, anchor.y, anchor.w - 13, anchor.h}, name,
                 style.in(pinned ? theme.accent : theme.text));
    const Point arrow{anchor.right() - 5, anchor.centre().y};
    canvas.triangle({arrow.x - 4, arrow.y - 2}, {arrow.x + 4, arrow.y - 2}, {arrow.x, arrow.y + 4},
                    touch.hovered ? theme.text : theme.muted);
    if (pinned) canvas.fill({anchor.x, anchor.centre().y + 8, anchor.w - 13, 1.5F}, theme.accent);

    const auto under = std::ranges::find_if(
        places, [&](const ArrayPlace& place) { return place.key != key && place.rect.contains(canvas.pointer()); });
    if (under != places.end() && drag.moving) canvas.outline(under->rect.inset(-3), theme.accent, 6, 2);
    if (under != places.end() && drag.dropped && anchor.inset(-12).contains(drag.from))
        context.commands.push_back(moved_to(places, key, under->key));

    if (!touch.focused && !drag.clicked && !canvas.menu_open()) return;
    ArrayActions actions = actions_now();
    for (const ArrayAction& action : actions) {
        if (touch.focused && canvas.take_key(action.key)) context.commands.push_back(action.command);
    }
    std::erase_if(actions, [](const ArrayAction& action) { return action.label.empty(); });
    std::vector<MenuItem> items;
    items.reserve(actions.size());
    for (const ArrayAction& action : actions) items.push_back({action.label, action.ticked});
    if (const auto picked = canvas.menu(anchor, id + " menu", drag.clicked, items))
        context.commands.push_back(actions[*picked].command);
}

TextStyle badge_style(const Theme& theme) {
    return {Face::bold, 12.5F, theme.on_bright};
}

void draw_badge(const PaintContext& context, Rect box, Oddity kind, const std::string& words) {
    const Theme& theme = context.theme;
    const bool grave = kind != Oddity::unwritten;
    context.canvas.fill(box.with_height(17), grave ? odd_colour(theme, kind) : theme.rule, 5);
    context.canvas.text(box.centre(), words, badge_style(theme).in(grave ? theme.on_bright : theme.text),
                        Align::centre);
}

void draw_odd_badges(const PaintContext& context, Rect& line, const ArrayHandle& handle) {
    Canvas& canvas = context.canvas;
    for (const OddCount& odd : handle.shown.odd) {
        std::string words = odd_count_text(odd);
        const auto width = [&] { return canvas.width(words, badge_style(context.theme)) + 10; };
        if (width() > line.w) words.erase(0, words.find(' ') + 1);
        if (width() > line.w) return;
        const Rect box = line.cut_left(width(), 5);
        const Touch touch = canvas.control(box, "odd of " + handle.id, static_cast<u64>(odd.kind));
        draw_badge(context, box, odd.kind, words);
        if (touch.hovered) canvas.tooltip(odd_element_text(handle.shown, odd.kind, odd.first) + ". Click to see it.");
        if (touch.clicked) context.commands.emplace_back(LookAt{handle.shown.key(), odd.first});
    }
}

std::string chip_badge(const Chip& chip) {
    return chip.shown == nullptr || chip.shown->odd.empty() ? "" : odd_count_text(chip.shown->odd.front());
}

TextStyle chip_style(const Theme& theme) {
    return {Face::bold, 13, theme.text};
}

float chip_width(const Canvas& canvas, const Chip& chip) {
    const std::string badge = chip_badge(chip);
    return canvas.width(chip.key, chip_style(canvas.theme)) + 16 +
           (badge.empty() ? 0 : canvas.width(badge, badge_style(canvas.theme)) + 10);
}

// One that was hidden is as it was before, and any other is pinned.
Command chip_command(const ShowOptions& options, const Chip& chip) {
    return PlaceArray{chip.key, is_listed(options.hidden, chip.key) ? PlaceArray::As::usual : PlaceArray::As::pinned};
}

void draw_chip(const PaintContext& context, Rect box, const Chip& chip) {
    Canvas& canvas = context.canvas;
    const Theme& theme = context.theme;
    const bool hidden = is_listed(context.model.options.hidden, chip.key);
    const Touch touch = canvas.touch(box, "chip " + chip.key);
    if (!hidden || touch.hovered) canvas.fill(box, mix(theme.raised, theme.text, touch.hovered ? 0.12F : 0.03F), 6);
    canvas.outline(box, theme.rule, 6, 1);
    const TextStyle style = chip_style(theme).in(hidden ? theme.muted : theme.text);
    box.cut_left(canvas.text({box.x + 8, box.centre().y}, chip.key, style) + 14);
    if (const std::string badge = chip_badge(chip); !badge.empty())
        draw_badge(context, {box.x, box.y, box.w - 2, box.h}, chip.shown->odd.front().kind, badge);
    if (touch.hovered) {
        const std::string size = chip.shown != nullptr ? inspect::size_text(chip.shown->array) + ". " : "";
        canvas.tooltip(size + (hidden ? "Hidden: click to bring it back." : "Click to pin it to the stage."));
    }
    if (touch.clicked) context.commands.push_back(chip_command(context.model.options, chip));
}

}  // namespace

void draw_array_name(const PaintContext& context, Rect& line, const ArrayHandle& handle) {
    const std::string key = handle.shown.key();
    draw_name_with_menu(context, line, handle.id, key, handle.shown.name, handle.places, [&] {
        ArrayActions actions;
        add_placing(actions, context.model.options, key, handle.places);
        if (handle.map != nullptr && !handle.map->cells.empty()) add_looking(actions, key, *handle.map);
        if (handle.map == nullptr && handle.shown.array.space != Space::local)
            actions.push_back({"-", "Show all of it (-)", LookAt{key, std::nullopt, handle.shown.count}});
        add_shaping(actions, context.model.options, handle.shown, handle.map);
        return actions;
    });
    draw_odd_badges(context, line, handle);
}

void draw_grid_name(const PaintContext& context, Rect& line, std::string_view name,
                    std::span<const ArrayPlace> places) {
    const std::string key(grid_key);
    draw_name_with_menu(context, line, key, key, name, places, [&] {
        ArrayActions actions;
        add_placing(actions, context.model.options, key, places);
        return actions;
    });
}

void draw_chips(const PaintContext& context, Rect& line, std::span<const Chip> chips) {
    constexpr float gap = 5;
    constexpr float menu_width = 62;
    // What is odd must not end in the menu.
    std::vector<Chip> rest;
    for (const Chip& chip : chips) {
        if (std::ranges::count(rest, chip.key, &Chip::key) == 0) rest.push_back(chip);
    }
    std::ranges::stable_sort(rest, {}, [](const Chip& chip) { return chip_badge(chip).empty(); });
    for (; !rest.empty(); rest.erase(rest.begin())) {
        const float width = chip_width(context.canvas, rest.front());
        if (width + (rest.size() > 1 ? gap + menu_width : 0) > line.w) break;
        draw_chip(context, line.cut_left(width, gap).with_height(chip_height), rest.front());
    }
    if (!rest.empty()) {
        std::vector<MenuItem> items;
        items.reserve(rest.size());
        for (const Chip& chip : rest) items.push_back({chip.key + "   " + chip_badge(chip)});
        if (const auto picked = dropdown(context.canvas, line.cut_left(menu_width, gap).with_height(chip_height),
                                         "more chips", fmt::format("+{}", rest.size()), items))
            context.commands.push_back(chip_command(context.model.options, rest[*picked]));
    }
    if (!chips.empty()) line.cut_left(8);
}

void draw_strangers(const PaintContext& context, Rect& line) {
    if (context.model.strangers.empty()) return;
    const std::string words = "not here: " + listed(context.model.strangers);
    const TextStyle style = context.theme.note().in(context.theme.chosen);
    draw_excerpt(context.canvas, line.cut_right(std::min(line.w / 2, context.canvas.width(words, style) + 1), 12),
                 words, style);
}

}  // namespace warpchalk::gui
