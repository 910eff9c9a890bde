// One array of the map picture: its heading, its indices and its cells.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float map_heading_height = 19;
constexpr float map_index_height = 15;

// A matrix numbers its rows, and a wrapped line gives the index that each row starts at.
std::string row_label(const ArrayMap& map, u64 row) {
    const u64 number = map.window.first_row + row * map.window.fold_rows;
    if (map.shape.slab_rows != 0)
        return fmt::format("{},{}", number / map.shape.slab_rows, number % map.shape.slab_rows);
    return map.shape.width != 0 ? std::to_string(number)
                                : std::to_string(map.shown.first + static_cast<s64>(number * map.window.width));
}

bool is_one_line(const ArrayMap& map) {
    return map.shape.width == 0 && map.window.rows <= 1;
}

class ArrayPainter {
public:
    ArrayPainter(const PaintContext& context, const ArrayMap& map, std::size_t number)
        : context_(context),
          canvas_(context.canvas),
          theme_(context.theme),
          map_(map),
          window_(map.window),
          id_("array " + std::to_string(number)) {}

    std::vector<Rect> draw(const PanelPlace& place) {
        draw_heading(Rect(place.heading).cut_top(map_heading_height));
        if (map_.cells.empty() || place.cells.w < 2 || place.cells.h < 2) return {};
        aim(place.cells);
        canvas_.clipped(place.cells.inset(-4), [&] { draw_cells(place.cells); });
        if (std::abs(pitch_.x * real(window_.columns) - place.cells.w) + std::abs(corner_.x - place.cells.x) +
                std::abs(corner_.y - place.cells.y) <
            2) {
            draw_indices(place.cells);
        }
        use_pointer(place.cells);
        std::vector<Rect> linked;
        linked.reserve(map_.links.size());
        for (const MapLink& link : map_.links) linked.push_back(box_of(link.cell));
        return linked;
    }

private:
    // The part in sight glides to the model's, which is all that there are cells for.
    void aim(Rect panel) {
        const auto eased = [&](const char* what, u64 target) {
            return canvas_.eased(
                fmt::format("{} {} {} {} {}", id_, what, map_.shown.name, window_.width, window_.count), real(target));
        };
        const Point unit{panel.w / eased("across", window_.columns * window_.fold_columns),
                         panel.h / eased("down", window_.rows * window_.fold_rows)};
        pitch_ = {unit.x * real(window_.fold_columns), unit.y * real(window_.fold_rows)};
        corner_ = {panel.x + (real(window_.first_column) - eased("left", window_.first_column)) * unit.x,
                   panel.y + (real(window_.first_row) - eased("top", window_.first_row)) * unit.y};
        gap_ = pitch_.y >= 24 ? 1.5F : pitch_.y >= 14 ? 1 : pitch_.y >= 5 ? 0.5F : 0;
    }

    Rect box_of(std::size_t cell) const {
        const u64 row = cell / window_.columns;
        const float x = corner_.x + real(cell - row * window_.columns) * pitch_.x;
        return {x + gap_, corner_.y + real(row) * pitch_.y + gap_, pitch_.x - 2 * gap_, pitch_.y - 2 * gap_};
    }

    void draw_cells(Rect panel) {
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            const Rect box = box_of(i);
            if (box.x < panel.right() && box.y < panel.bottom() && box.right() > panel.x && box.bottom() > panel.y)
                draw_cell(context_, map_.cells[i], box);
        }
        if (map_.role == ArrayMap::Role::input && context_.model.options.colouring == Colouring::step)
            outline_footprint();
        for (u64 row = 1; map_.shape.slab_rows > window_.fold_rows && row < window_.rows; ++row) {
            if ((window_.first_row + row * window_.fold_rows) % map_.shape.slab_rows == 0)
                canvas_.fill({panel.x, corner_.y + real(row) * pitch_.y - 1, panel.w, 2}, theme_.muted);
        }
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            const Cell& cell = map_.cells[i];
            if (cell.chosen || cell.breakpoint || cell.look == Cell::Look::current || cell.flow != Light::none)
                draw_cell_marks(context_, cell, box_of(i));
        }
    }

    // Around all that the chosen thread's block has read.
    void outline_footprint() {
        const auto inside = [&](std::size_t cell) {
            return cell < map_.cells.size() && map_.cells[cell].tint.tone == Tint::Tone::read;
        };
        const u64 columns = window_.columns;
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            if (!inside(i)) continue;
            const Rect box = box_of(i).inset(-gap_ - 0.75F);
            if (i < columns || !inside(i - columns)) canvas_.fill(Rect(box).cut_top(1.5F), theme_.read);
            if (!inside(i + columns)) canvas_.fill(Rect(box).cut_bottom(1.5F), theme_.read);
            if (i % columns == 0 || !inside(i - 1)) canvas_.fill(Rect(box).cut_left(1.5F), theme_.read);
            if ((i + 1) % columns == 0 || !inside(i + 1)) canvas_.fill(Rect(box).cut_right(1.5F), theme_.read);
        }
    }

    std::string column_label(u64 column) const {
        const u64 number = window_.first_column + column * window_.fold_columns;
        if (is_one_line(map_)) return std::to_string(map_.shown.first + static_cast<s64>(window_.element(column)));
        return map_.shape.width != 0 ? std::to_string(number) : "+" + std::to_string(number);
    }

    // Every index if they fit, or else every second, fourth and so on.
    void draw_indices(Rect panel) {
        const TextStyle style = theme_.index();
        const auto every = [](float needed, float pitch) {
            return std::bit_ceil(static_cast<u64>(std::ceil(needed / pitch)));
        };
        const u64 across = every(canvas_.width(column_label(window_.columns - 1), style) + 5, pitch_.x);
        for (u64 column = 0; column < window_.columns; column += across) {
            const std::string label = column_label(column);
            const float half = canvas_.width(label, style) / 2;
            const float x = box_of(column).centre().x;
            if (x + half <= panel.right() + 4)
                canvas_.text({std::max(x, panel.x + half), panel.y - map_index_height / 2}, label, style,
                             Align::centre);
        }
        const u64 down = every(std::max(style.size, theme_.smallest) + 2, pitch_.y);
        for (u64 row = 0; row < window_.rows && !is_one_line(map_); row += down) {
            const float y = std::max(box_of(row * window_.columns).centre().y, panel.y + 4);
            canvas_.text({panel.x - 4, y}, row_label(map_, row), style, Align::right);
        }
    }

    void draw_heading(Rect line) {
        const TextStyle style{Face::bold, 14.5F, theme_.text};
        const Rect name = line.cut_left(std::min(line.w, canvas_.width(map_.shown.name, style) + 1), 3);
        canvas_.text_in(name, map_.shown.name, style);
        const Rect arrow = line.cut_left(map_.shown.array.name.empty() ? 0 : 10, 5);
        if (arrow.w >= 10) draw_menu({name.x, name.y, arrow.right() - name.x, name.h}, arrow.centre());
        const TextStyle small = theme_.note().sized(12.5F);
        if (!map_.overrun.empty() && (text_if_room(canvas_, line, map_.overrun, small.in(theme_.bad)) ||
                                      text_if_room(canvas_, line, "refused", small.in(theme_.bad)))) {
            return;
        }
        for (const std::string& details : map_.details) {
            if (text_if_room(canvas_, line, details, small)) break;
        }
        if (canvas_.hovering(line)) canvas_.tooltip(map_.details.front());
    }

    void draw_menu(Rect anchor, Point arrow) {
        const Touch touch = canvas_.touch(anchor, id_ + " shape");
        canvas_.triangle({arrow.x - 4, arrow.y - 2}, {arrow.x + 4, arrow.y - 2}, {arrow.x, arrow.y + 4},
                         touch.hovered ? theme_.text : theme_.muted);
        const std::string& name = map_.shown.array.name;
        const bool chosen = map_.shape.source == ArrayShape::Source::chosen;
        std::vector<MenuItem> items{{"Its own shape", !chosen}};
        for (const u64 width : map_.likely_widths)
            items.push_back({fmt::format("{} wide", width), chosen && width == map_.shape.width});
        if (map_.pinned) items.push_back({"Leave this part"});
        const std::optional<std::size_t> picked = canvas_.menu(anchor, id_ + " menu", touch.clicked, items);
        if (!picked) return;
        context_.commands.emplace_back(*picked == 0 ? SetForArray{"width", name}
                                       : *picked <= map_.likely_widths.size()
                                           ? SetForArray{"width", name, map_.likely_widths[*picked - 1]}
                                           : SetForArray{"around", name});
    }

    void use_pointer(Rect panel) {
        const Touch touch = canvas_.touch(panel, "cells of " + id_, 0);
        if (!touch.hovered) return;
        const Point at{(canvas_.pointer().x - corner_.x) / pitch_.x, (canvas_.pointer().y - corner_.y) / pitch_.y};
        if (at.x < 0 || at.y < 0 || at.x >= real(window_.columns)) return;
        const u64 cell = static_cast<u64>(at.y) * window_.columns + static_cast<u64>(at.x);
        if (cell >= map_.cells.size()) return;
        canvas_.outline(box_of(cell), theme_.text, 0, 1.5F);
        use_cell(context_, map_.shown, map_.cells[cell], touch);
    }

    const PaintContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const ArrayMap& map_;
    const CellWindow& window_;
    std::string id_;
    Point corner_;
    Point pitch_;
    float gap_ = 0;
};

}  // namespace

SizeHint size_hint_of(const PaintContext& context, const ArrayMap& map) {
    const u64 rows = std::max<u64>(1, map.window.rows);
    const float labels =
        is_one_line(map) ? 0 : context.canvas.width(row_label(map, rows - 1), context.theme.index()) + 6;
    const float name = context.canvas.width(map.shown.name, {Face::bold, 14.5F});
    // Lines lie one above another, where there is width to spare for their numbers.
    const float stretch = context.model.zoom.lines && rows > 2 ? 1.8F : 1;
    return {.group = map.role == ArrayMap::Role::output ? 3 : static_cast<u32>(map.role),
            .cells = {stretch * real(std::max<u64>(1, map.window.columns)), real(rows)},
            .weight = std::sqrt(stretch),
            .largest_cell = 84,
            .margin = {labels, map_heading_height + map_index_height},
            .least_width = std::min(name, 130.0F) + 66};
}

std::vector<Rect> draw_array_map(const PaintContext& context, const PanelPlace& place, const ArrayMap& map,
                                 std::size_t number) {
    return ArrayPainter(context, map, number).draw(place);
}

}  // namespace warpchalk::gui
