// The map picture: inputs, shared arrays, the grid and outputs, joined by the chosen thread's accesses.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gui/model/threads/array_claims.hpp"
#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 grid_group = 2;
constexpr float map_foot_height = 20;

void draw_map_wire(const PaintContext& context, Rect from, Rect to, const MapLink& link, std::span<const Rect> text) {
    const Point way{to.centre().x - from.centre().x, to.centre().y - from.centre().y};
    const float length = std::hypot(way.x, way.y);
    if (length < 1) return;
    const Point unit{way.x / length, way.y / length};
    const auto edge = [&](Rect box, float sign) {
        const float reach =
            std::min(box.w / 2 / std::max(0.01F, std::abs(unit.x)), box.h / 2 / std::max(0.01F, std::abs(unit.y)));
        return Point{box.centre().x + sign * unit.x * reach, box.centre().y + sign * unit.y * reach};
    };
    const Point start = edge(from, 1);
    const Point end = edge(to, -1);
    const Colour colour = (link.writing ? context.theme.write : context.theme.read).faded(link.current ? 0.95F : 0.6F);
    const Point back{end.x - unit.x * 9, end.y - unit.y * 9};
    draw_line_past_text(context.canvas, start, back, colour, link.current ? 2.2F : 1.5F, text);
    context.canvas.triangle(end, {back.x - unit.y * 4.5F, back.y + unit.x * 4.5F},
                            {back.x + unit.y * 4.5F, back.y - unit.x * 4.5F}, colour);
    if (link.current && context.travel < 1)
        context.canvas.disc({std::lerp(start.x, end.x, context.travel), std::lerp(start.y, end.y, context.travel)}, 5,
                            colour);
}

SizeHint grid_wish(const PaintContext& context, const MapPicture& picture) {
    const GridMap& map = picture.grid;
    const bool large_arrays =
        std::ranges::any_of(picture.arrays.maps, [](const ArrayMap& array) { return array.cells.size() >= 512; });
    const Rect sight = map.shape.sight(static_cast<u32>(context.model.zoom.level), map.chosen);
    // However thin the sight, its panel is worth looking at.
    const Point cells{std::max(sight.w, sight.h / 3), std::max(sight.h, sight.w / 14)};
    const float side = std::max(cells.x, cells.y);
    const float shrink = std::min(1.0F, 64 / side);
    return {.group = grid_group,
            .cells = {cells.x * shrink, cells.y * shrink},
            .weight = std::max(large_arrays ? 0.85F : 1.45F, 7.5F / side),
            .largest_cell = context.model.zoom.level == ZoomLevel::thread ? 140.0F : 116.0F,
            .margin = {0, 23},
            .least_width = 135};
}

void draw_grid_heading(const PaintContext& context, Rect line, const GridMap& map, std::span<const ArrayPlace> places) {
    const ThreadId chosen = map.chosen;
    const std::string block = "block " + index_text(chosen.block, map.grid);
    const std::array<std::pair<std::string, std::string>, 4> by_level{{
        {"grid", map.title},
        {block, extent_text(map.block) + " threads"},
        {fmt::format("warp {}", chosen.thread / map.shape.warp_size()), "of " + block},
        {"thread " + index_text(chosen.thread, map.block), "of " + block},
    }};
    const auto& [name, details] = by_level[static_cast<std::size_t>(context.model.zoom.level)];
    line.h = 19;
    draw_grid_name(context, line, name, places);
    const TextStyle style = context.theme.note().sized(12.5F);
    if (!text_if_room(context.canvas, line, details, style))
        text_if_room(context.canvas, line, extent_text(map.grid) + " blocks", style);
}

void draw_map_foot(const PaintContext& context, Rect line, const MapPicture& map, const Legend& legend) {
    const TextStyle style = context.theme.note();
    const auto put = [&](const std::string& words, Colour colour) {
        if (words.empty() || !text_if_room(context.canvas, line, words, style.in(colour), Align::right)) return false;
        line.cut_right(context.canvas.width(words, style), 18);
        return true;
    };
    draw_strangers(context, line);
    const bool legend_first = legend.items.empty() || legend.items.front().tint.tone != Tint::Tone::read ||
                              context.model.options.colouring != Colouring::step;
    if (legend_first) draw_legend(context, line, legend);
    const std::string& idle = map.grid.idle_note;
    if (!put(idle, context.theme.text)) put(idle.substr(0, idle.find(':')), context.theme.text);
    put(map.grid.progress, context.theme.muted);
    if (!legend_first) draw_legend(context, line, legend);
}

struct MapPanel {
    std::string key;
    const ArrayMap* array = nullptr;  // Null for the grid.
    Need need = Need::line;
    std::optional<PanelPlace> place;  // Empty if it is a chip.
};

// Which panels have room, and how much.
struct MapPlan {
    Need most = Need::idle;
    bool with_grid = true;
    bool bare = false;
    std::vector<MapPanel> panels;
    float smallest_cell = 0;  // Of an array.
};

std::vector<MapPanel> panels_in_order(const PaintContext& context, const MapPicture& map) {
    const ShowOptions& options = context.model.options;
    std::vector<MapPanel> panels{
        {std::string(grid_key), nullptr, is_listed(options.hidden, grid_key) ? Need::hidden : Need::line}};
    for (const ArrayMap& array : map.arrays.maps) panels.push_back({array.shown.key(), &array, array.shown.need});
    std::ranges::stable_sort(panels, {}, [&](const MapPanel& panel) {
        const ArrayMap* array = panel.array;
        return std::pair(place_in_order(options, panel.key), array == nullptr ? grid_group
                                                             : array->role == ArrayMap::Role::output
                                                                 ? 3
                                                                 : static_cast<u32>(array->role));
    });
    return panels;
}

// On a low stage the chips share the foot's line.
bool has_chip_line(Rect area) {
    return area.h >= 380;
}

void arrange(const PaintContext& context, Rect area, const MapPicture& map, MapPlan& plan) {
    std::vector<SizeHint> wishes;
    std::vector<MapPanel*> placed;
    for (MapPanel& panel : plan.panels) {
        panel.place.reset();
        if (panel.need > plan.most || (panel.array == nullptr && !plan.with_grid)) continue;
        wishes.push_back(panel.array != nullptr ? size_hint_of(context, *panel.array, plan.bare)
                                                : grid_wish(context, map));
        if (!context.model.options.order.empty()) wishes.back().group = 0;
        placed.push_back(&panel);
    }
    const bool chips = placed.size() < plan.panels.size() || !map.arrays.left_out.empty();
    area.cut_bottom(map_foot_height + (chips && has_chip_line(area) ? chip_height + 4 : 0), 8);
    const std::vector<PanelPlace> places = arrange_panels(area, wishes, context.model.zoom.lines);
    std::optional<float> smallest;
    for (std::size_t i = 0; i < places.size(); ++i) {
        placed[i]->place = places[i];
        if (placed[i]->array != nullptr) smallest = std::min(smallest.value_or(places[i].cell), places[i].cell);
    }
    plan.smallest_cell = smallest.value_or(0);
}

// Of a shared array that is drawn for each block, only the chosen thread's stays.
void drop_other_copies(MapPlan& plan, const MapPicture& map) {
    std::erase_if(plan.panels, [&](const MapPanel& panel) {
        const auto is_alike = [&](const ArrayMap& other) {
            return same_array(other.shown.array, panel.array->shown.array);
        };
        return panel.array != nullptr && !panel.array->cells.empty() &&
               panel.array->cells.front().block != map.grid.chosen.block &&
               std::ranges::count_if(map.arrays.maps, is_alike) > 1;
    });
}

// While cells are too small, what matters least gives up its room, if that helps enough.
MapPlan plan_of(const PaintContext& context, Rect area, const MapPicture& map) {
    constexpr float comfortable = 16;
    constexpr float discernible = 5.5F;
    MapPlan best{.panels = panels_in_order(context, map)};
    arrange(context, area, map, best);
    const auto attempt = [&](float wanted, float gain, const auto& change) {
        if (best.smallest_cell >= wanted) return;
        MapPlan other = best;
        change(other);
        arrange(context, area, map, other);
        if (other.smallest_cell > best.smallest_cell * gain) best = std::move(other);
    };
    const std::size_t arrays = map.arrays.maps.size();
    const bool tight = area.w < 560 || area.h < 240;
    const float legible = context.theme.smallest * 1.15F;
    if (tight) attempt(comfortable, 0, [&](MapPlan& plan) { drop_other_copies(plan, map); });
    attempt(arrays > 3 ? comfortable : discernible, 1.12F, [](MapPlan& plan) { plan.most = Need::loop; });
    if (tight && arrays > 2 && !is_listed(context.model.options.pinned, grid_key))
        attempt(legible, 1.12F, [](MapPlan& plan) { plan.with_grid = false; });
    if (tight) attempt(legible, 1.05F, [](MapPlan& plan) { plan.bare = true; });
    attempt(discernible, 1.2F, [](MapPlan& plan) { plan.most = Need::line; });
    return best;
}

}  // namespace

void draw_map_picture(const PaintContext& context, Rect area, const MapPicture& map) {
    const MapPlan plan = plan_of(context, area, map);
    std::vector<ArrayPlace> places;
    std::vector<Chip> chips;
    for (const MapPanel& panel : plan.panels) {
        const PanelPlace at = panel.place.value_or(PanelPlace{});
        places.push_back(
            {panel.key,
             {at.heading.x, at.heading.y, at.cells.right() - at.heading.x, at.cells.bottom() - at.heading.y}});
        if (!panel.place) chips.push_back({panel.key, panel.array != nullptr ? &panel.array->shown : nullptr});
    }
    for (const ShownArray& shown : map.arrays.left_out) chips.push_back({shown.key(), &shown});

    std::optional<Rect> chosen;
    std::vector<std::pair<Rect, MapLink>> links;
    std::map<std::string, int> copies;
    const auto draw_panel = [&](const MapPanel& panel) {
        const int copy = copies[panel.key]++;
        const std::string id = copy == 0 ? "array " + panel.key : fmt::format("array {} {}", panel.key, copy);
        const PanelPlace place{context.canvas.eased(id + " heading", panel.place->heading),
                               context.canvas.eased(id, panel.place->cells)};
        if (panel.array == nullptr) {
            draw_grid_heading(context, place.heading, map.grid, places);
            chosen = draw_grid_map(context, place.cells, map.grid);
            return;
        }
        const std::vector<Rect> linked =
            draw_array_map(context, place, {id, panel.array->shown, panel.array, places}, plan.bare);
        for (std::size_t link = 0; link < linked.size(); ++link) {
            if (place.cells.contains(linked[link].centre())) links.emplace_back(linked[link], panel.array->links[link]);
        }
    };
    const std::vector<Rect> text = context.canvas.places_of_text([&] {
        for (const MapPanel& panel : plan.panels) {
            if (panel.place) draw_panel(panel);
        }
    });
    for (const auto& [cell, link] : links) {
        if (chosen) draw_map_wire(context, link.writing ? *chosen : cell, link.writing ? cell : *chosen, link, text);
    }
    const bool own_line = has_chip_line(area);
    Rect foot = area.cut_bottom(map_foot_height, 4);
    Rect line = own_line ? area.cut_bottom(chip_height) : Rect(foot).cut_left(foot.w * 0.6F);
    draw_chips(context, line, chips);
    if (!own_line) foot.cut_left(line.x - foot.x);
    Legend legend = context.model.legend;
    for (const MapPanel& panel : plan.panels) {
        if (panel.place && panel.array != nullptr) explain_marks(legend, panel.array->cells);
    }
    draw_map_foot(context, foot, map, legend);
}

}  // namespace warpchalk::gui
