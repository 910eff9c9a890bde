// The map picture: inputs, shared arrays, the grid and outputs, joined by the chosen thread's accesses.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 grid_group = 2;

// The shares of the way at which a line enters and leaves `box`. If it misses, the first is not the smaller.
std::pair<float, float> crossing_of(Point from, Point to, Rect box) {
    std::pair<float, float> inside{0, 1};
    const auto narrow = [&](float start, float way, float low, float high) {
        if (std::abs(way) < 1e-3F) way = 1e-3F;
        const float one = (low - start) / way;
        const float other = (high - start) / way;
        inside = {std::max(inside.first, std::min(one, other)), std::min(inside.second, std::max(one, other))};
    };
    narrow(from.x, to.x - from.x, box.x, box.right());
    narrow(from.y, to.y - from.y, box.y, box.bottom());
    return inside;
}

// It is only a trace where it passes text, which it would otherwise strike out.
void draw_line_past_text(Canvas& canvas, Point from, Point to, Colour colour, float pen, std::span<const Rect> text) {
    std::vector<std::pair<float, float>> gaps{{1, 1}};
    for (const Rect box : text) {
        if (const auto gap = crossing_of(from, to, box.inset(-1.5F, 0)); gap.first < gap.second) gaps.push_back(gap);
    }
    std::ranges::sort(gaps);
    const auto at = [&](float share) { return Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)}; };
    canvas.line(from, to, colour.faded(0.2F), pen);
    float done = 0;
    for (const auto& [begin, end] : gaps) {
        if (begin > done) canvas.line(at(done), at(begin), colour, pen);
        done = std::max(done, end);
    }
}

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

SizeHint grid_wish(const PaintContext& context, const GridMap& map) {
    const Rect sight = map.shape.sight(static_cast<u32>(context.model.zoom.level), map.chosen);
    // However thin the sight, its panel is worth looking at.
    const Point cells{std::max(sight.w, sight.h / 3), std::max(sight.h, sight.w / 14)};
    const float side = std::max(cells.x, cells.y);
    const float shrink = std::min(1.0F, 64 / side);
    return {.group = grid_group,
            .cells = {cells.x * shrink, cells.y * shrink},
            .weight = std::max(1.45F, 7.5F / side),
            .largest_cell = context.model.zoom.level == ZoomLevel::thread ? 140.0F : 116.0F,
            .margin = {0, 23},
            .least_width = 120};
}

void draw_grid_heading(const PaintContext& context, Rect line, const GridMap& map) {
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
    line.cut_left(context.canvas.text_in(line, name, {Face::bold, 14.5F, context.theme.text}), 8);
    const TextStyle style = context.theme.note().sized(12.5F);
    if (!text_if_room(context.canvas, line, details, style))
        text_if_room(context.canvas, line, extent_text(map.grid) + " blocks", style);
}

void draw_map_foot(const PaintContext& context, Rect line, const MapPicture& map, std::vector<std::string> left_out) {
    const TextStyle style = context.theme.note();
    const auto put = [&](const std::string& words, Colour colour) {
        if (words.empty() || !text_if_room(context.canvas, line, words, style.in(colour), Align::right)) return false;
        line.cut_right(context.canvas.width(words, style), 18);
        return true;
    };
    const bool legend_first = context.model.options.colouring != Colouring::step;
    if (legend_first) draw_legend(context, line);
    const std::string& idle = map.grid.idle_note;
    if (!put(idle, context.theme.text)) put(idle.substr(0, idle.find(':')), context.theme.text);
    left_out.insert(left_out.end(), map.arrays.left_out.begin(), map.arrays.left_out.end());
    if (!left_out.empty() && !put("no room for " + listed(left_out), context.theme.muted))
        put("no room for " + counted(left_out.size(), "array"), context.theme.muted);
    put(map.grid.progress, context.theme.muted);
    if (!legend_first) draw_legend(context, line);
}

}  // namespace

void draw_map_picture(const PaintContext& context, Rect area, const MapPicture& map) {
    const Rect foot = area.cut_bottom(18, 6);
    // Panels by group: the arrays' places among the maps, and one past them for the grid.
    const std::vector<ArrayMap>& arrays = map.arrays.maps;
    std::vector<std::pair<SizeHint, std::size_t>> panels{{grid_wish(context, map.grid), arrays.size()}};
    for (std::size_t i = 0; i < arrays.size(); ++i) panels.emplace_back(size_hint_of(context, arrays[i]), i);
    std::ranges::stable_sort(panels, {}, [](const auto& panel) { return panel.first.group; });

    std::vector<std::string> left_out;
    std::vector<PanelPlace> places;
    while (true) {
        std::vector<SizeHint> wishes;
        wishes.reserve(panels.size());
        for (const auto& panel : panels) wishes.push_back(panel.first);
        places = arrange_panels(area, wishes, context.model.zoom.lines);
        const auto too_small = [](const PanelPlace& place) { return std::max(place.cells.w, place.cells.h) < 8; };
        const auto spare = std::ranges::find_if(panels, [&](const auto& panel) {
            return panel.second < arrays.size() && arrays[panel.second].links.empty();
        });
        if (spare == panels.end() || std::ranges::none_of(places, too_small)) break;
        left_out.push_back(arrays[spare->second].shown.name);
        panels.erase(spare);
    }

    std::optional<Rect> chosen;
    std::vector<std::pair<Rect, MapLink>> links;
    const auto draw_panel = [&](std::size_t i) {
        const std::size_t which = panels[i].second;
        const std::string id =
            which < arrays.size() ? fmt::format("panel {} {}", which, arrays[which].shown.name) : "grid panel";
        const PanelPlace place{context.canvas.eased(id + " heading", places[i].heading),
                               context.canvas.eased(id, places[i].cells)};
        if (which == arrays.size()) {
            draw_grid_heading(context, place.heading, map.grid);
            chosen = draw_grid_map(context, place.cells, map.grid);
            return;
        }
        const std::vector<Rect> linked = draw_array_map(context, place, arrays[which], which);
        for (std::size_t link = 0; link < linked.size(); ++link) {
            if (place.cells.contains(linked[link].centre()))
                links.emplace_back(linked[link], arrays[which].links[link]);
        }
    };
    const std::vector<Rect> text = context.canvas.places_of_text([&] {
        for (std::size_t i = 0; i < panels.size(); ++i) draw_panel(i);
    });
    for (const auto& [cell, link] : links) {
        if (chosen) draw_map_wire(context, link.writing ? *chosen : cell, link.writing ? cell : *chosen, link, text);
    }
    draw_map_foot(context, foot, map, left_out);
}

}  // namespace warpchalk::gui
