// One array of the map picture: its heading, its indices and its cells.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/draw/drag.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float map_heading_height = 19;
constexpr float map_index_height = 15;
constexpr float layer_gap = 16;  // Above a layer, it holds the layer's number.
constexpr std::size_t most_rings = 24;

// A matrix numbers its rows, and a wrapped line gives the index that each row starts at.
std::string row_label(const ArrayMap& map, u64 row) {
    const u64 number = map.window.first_row + row * map.window.fold_rows;
    return map.form.width != 0 ? std::to_string(number)
                               : std::to_string(map.shown.first + static_cast<s64>(number * map.window.width));
}

bool is_one_line(const ArrayMap& map) {
    return map.form.width == 0 && map.window.rows <= 1;
}

// So many side by side that together they are about twice as wide as high.
u64 layers_across(const CellWindow& window) {
    const float ideal = std::sqrt(2 * real(window.layers * window.rows) / real(std::max<u64>(1, window.columns)));
    const auto down = std::max<u64>(1, static_cast<u64>(std::lround(real(window.layers) / std::max(1.0F, ideal))));
    return (window.layers + down - 1) / down;
}

u64 layers_down(const CellWindow& window) {
    return (window.layers + layers_across(window) - 1) / layers_across(window);
}

// The room between and around layers. Their columns are numbered beneath them.
Point gaps_of(const CellWindow& window, bool bare) {
    if (window.layer_rows == 0) return {};
    return {layer_gap * real(layers_across(window) - 1),
            layer_gap * real(layers_down(window)) + (bare ? 0 : map_index_height)};
}

// Where a pan began, and the part of a notch that the wheel has turned.
struct ArrayGrip {
    CellWindow window;
    ArraySight sent;
    float notches = 0;
};

class ArrayPainter {
public:
    ArrayPainter(const PaintContext& context, const ArrayHandle& handle, bool bare)
        : context_(context),
          canvas_(context.canvas),
          theme_(context.theme),
          handle_(handle),
          map_(*handle.map),
          window_(map_.window),
          bare_(bare) {}

    std::vector<Rect> draw(const PanelPlace& place) {
        draw_heading(Rect(place.heading).cut_top(map_heading_height));
        const Point gaps = gaps_of(window_, bare_);
        if (map_.cells.empty() || place.cells.w < gaps.x + 2 || place.cells.h < gaps.y + 2) return {};
        const bool still = aim(place.cells, gaps);
        canvas_.clipped(place.cells.inset(-4), [&] { draw_cells(place.cells); });
        if (still && window_.layer_rows != 0) draw_layer_numbers();
        if (still && !bare_) draw_indices(place.cells);
        if (still) ring_odd_cells();
        use_pointer(place.cells);
        if (!window_.whole() && window_.layer_rows == 0) draw_tracks(place.cells);
        std::vector<Rect> linked;
        linked.reserve(map_.links.size());
        for (const MapLink& link : map_.links) linked.push_back(box_of(link.cell));
        return linked;
    }

private:
    // The part in sight glides to the model's, which is all that there are cells for. False until it is there.
    bool aim(Rect panel, Point gaps) {
        const bool layered = window_.layer_rows != 0;
        const auto eased = [&](const char* what, u64 target) {
            if (layered) return real(target);
            return canvas_.eased(fmt::format("{} {} {} {}", handle_.id, what, window_.width, window_.count),
                                 real(target));
        };
        const u64 across = layers_across(window_);
        const Point unit{
            (panel.w - gaps.x) / real(across) / eased("across", window_.columns * window_.fold_columns),
            (panel.h - gaps.y) / real(layers_down(window_)) / eased("down", window_.rows * window_.fold_rows)};
        const Point pitch{unit.x * real(window_.fold_columns), unit.y * real(window_.fold_rows)};
        tiling_ = {map_.cells.size(), window_.columns, window_.rows, across, pitch, layer_gap};
        const Point lag{(real(window_.first_column) - eased("left", window_.first_column)) * unit.x,
                        (real(window_.first_row) - eased("top", window_.first_row)) * unit.y};
        corner_ = {panel.x + lag.x, panel.y + lag.y + (layered ? layer_gap : 0)};
        const bool seamless = map_.form.channels != 0 && pitch.y < 14;
        gap_ = seamless ? 0 : pitch.y >= 24 ? 1.5F : pitch.y >= 16 ? 1 : pitch.y >= 5 ? 0.5F : 0;
        return layered || std::abs(pitch.x * real(window_.columns) - panel.w) + std::abs(lag.x) + std::abs(lag.y) < 2;
    }

    Rect placed(Rect rect) const { return {corner_.x + rect.x, corner_.y + rect.y, rect.w, rect.h}; }
    Rect box_of(std::size_t cell) const { return placed(tiling_.at(cell)).inset(gap_); }

    void draw_row_of_cells(std::size_t first, Rect panel) {
        const std::span cells =
            std::span(map_.cells).subspan(first, std::min<std::size_t>(window_.columns, map_.cells.size() - first));
        const Rect start = box_of(first);
        if (start.y >= panel.bottom() || start.bottom() <= panel.y) return;
        const auto is_pixel = [](const Cell& cell) {
            return cell.tint.tone == Tint::Tone::pixel && cell.odd == Oddity::none;
        };
        for (std::size_t i = 0, run = 1; i < cells.size(); i += run) {
            Rect box{start.x + real(i) * tiling_.pitch.x, start.y, start.w, start.h};
            // Equal pixels in a row are one stroke.
            const bool plain = is_pixel(cells[i]) && start.h < theme_.smallest;
            for (run = 1; plain && i + run < cells.size() && is_pixel(cells[i + run]) &&
                          cells[i + run].tint.hue == cells[i].tint.hue;)
                ++run;
            box.w += real(run - 1) * tiling_.pitch.x;
            if (plain) {
                canvas_.fill(box, rgb(cells[i].tint.hue));
            } else if (box.x < panel.right() && box.right() > panel.x) {
                draw_cell(context_, cells[i], box);
            }
        }
    }

    void draw_cells(Rect panel) {
        for (std::size_t first = 0; first < map_.cells.size(); first += window_.columns)
            draw_row_of_cells(first, panel);
        const bool source = map_.role != ArrayMap::Role::shared;
        const auto in_tile = [](const Cell& cell) { return cell.tile != Cell::Tile::none; };
        if (source && std::ranges::any_of(map_.cells, in_tile)) {
            outline_where(in_tile, tile_colour(theme_, Cell::Tile::halo), 2);
            outline_where([](const Cell& cell) { return cell.tile == Cell::Tile::own; },
                          tile_colour(theme_, Cell::Tile::own), 2);
        } else if (map_.role == ArrayMap::Role::input && context_.model.options.colouring == Colouring::step) {
            // Around all that the chosen thread's block has read.
            outline_where([](const Cell& cell) { return cell.tint.tone == Tint::Tone::read; }, theme_.read, 1.5F);
        }
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            const Cell& cell = map_.cells[i];
            if (cell.chosen || cell.breakpoint || cell.look == Cell::Look::current || cell.flow != Light::none)
                draw_cell_marks(context_, cell, box_of(i));
        }
    }

    template <typename Inside>
    void outline_where(const Inside& is_inside, Colour colour, float pen) {
        const auto inside = [&](std::size_t cell) { return cell < map_.cells.size() && is_inside(map_.cells[cell]); };
        const auto columns = static_cast<std::size_t>(window_.columns);
        for (std::size_t i = 0; i < map_.cells.size(); ++i) {
            if (!is_inside(map_.cells[i])) continue;
            const u64 row = i / columns % window_.rows;
            const auto box = [&] { return box_of(i).inset(-gap_ - pen / 2); };
            if (row == 0 || !inside(i - columns)) canvas_.fill(box().cut_top(pen), colour);
            if (row + 1 == window_.rows || !inside(i + columns)) canvas_.fill(box().cut_bottom(pen), colour);
            if (i % columns == 0 || !inside(i - 1)) canvas_.fill(box().cut_left(pen), colour);
            if ((i + 1) % columns == 0 || !inside(i + 1)) canvas_.fill(box().cut_right(pen), colour);
        }
    }

    // A small cell gets a ring that can be seen from afar; of several together, the first.
    void ring_odd_cells() {
        if (tiling_.pitch.y >= 16) return;
        std::size_t rings = 0;
        for (const OddCount& odd : map_.shown.odd) {
            for (std::size_t i = 0; i < map_.cells.size() && rings < most_rings; ++i) {
                const auto alike = [&](std::size_t back) { return i >= back && map_.cells[i - back].odd == odd.kind; };
                if (!alike(0) || (i % window_.columns != 0 && alike(1)) || alike(window_.columns)) continue;
                const Rect box = box_of(i);
                const Rect ring = box.inset(box.w / 2 - 10, box.h / 2 - 10);
                canvas_.outline(ring.inset(-1.5F), theme_.panel, 11.5F, 2);
                canvas_.outline(ring, odd_colour(theme_, odd.kind), 10, 2.5F);
                ++rings;
            }
        }
    }

    void draw_layer_numbers() {
        const TextStyle style = theme_.index();
        for (u64 layer = 0; layer < tiling_.slices(); ++layer) {
            const u64 first = window_.first_layer + layer * window_.fold_layers;
            const u64 last = std::min(first + window_.fold_layers, window_.all_layers()) - 1;
            const std::string number = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
            const Rect cells = placed(tiling_.slice(layer));
            const Rect line{cells.x, cells.y - layer_gap, cells.w + layer_gap / 2, layer_gap};
            if (!text_if_room(canvas_, line, (first == last ? "layer " : "layers ") + number, style))
                text_if_room(canvas_, line, number, style);
        }
    }

    std::string column_label(u64 column) const {
        const u64 number =
            (window_.first_column + column * window_.fold_columns) / std::max<u64>(1, map_.form.channels);
        if (is_one_line(map_)) return std::to_string(map_.shown.first + static_cast<s64>(window_.element(column)));
        return map_.form.width != 0 ? std::to_string(number) : "+" + std::to_string(number);
    }

    // Every index if they fit, or else every second, fourth and so on. Of layers, those along the left and the foot.
    void draw_indices(Rect panel) {
        const TextStyle style = theme_.index();
        const auto every = [](float needed, float pitch) {
            return std::bit_ceil(static_cast<u64>(std::ceil(needed / pitch)));
        };
        const u64 across = every(canvas_.width(column_label(window_.columns - 1), style) + 8, tiling_.pitch.x);
        const u64 down = every(std::max(style.size, theme_.smallest) + 2, tiling_.pitch.y);
        const float middle = (window_.layer_rows != 0 ? panel.bottom() + 1 : panel.y) - map_index_height / 2;
        for (u64 layer = 0; layer < tiling_.slices(); ++layer) {
            const Rect cells = placed(tiling_.slice(layer));
            float free_from = cells.x;
            for (u64 column = 0; column < window_.columns && layer < tiling_.slices_across; column += across) {
                const std::string label = column_label(column);
                const float half = canvas_.width(label, style) / 2;
                const float x = std::max(cells.x + (real(column) + 0.5F) * tiling_.pitch.x, cells.x + half);
                if (x + half > cells.right() + 4 || x - half < free_from - 0.5F) continue;
                canvas_.text({x, middle}, label, style, Align::centre);
                free_from = x + half + 4;
            }
            for (u64 row = 0; row < window_.rows && !is_one_line(map_) && layer % tiling_.slices_across == 0;
                 row += down) {
                const float y = cells.y + (real(row) + 0.5F) * tiling_.pitch.y;
                canvas_.text({cells.x - 4, row == 0 ? std::max(y, cells.y + 3) : y}, row_label(map_, row), style,
                             Align::right);
            }
        }
    }

    void draw_heading(Rect line) {
        draw_array_name(context_, line, handle_);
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

    void look(ArraySight sight) {
        if (std::exchange(canvas_.kept<ArrayGrip>().sent, sight) != sight || !canvas_.input.dragging)
            context_.commands.emplace_back(Latest{"look", LookAt{map_.shown.key(), sight.around, sight.span}});
    }

    // Beside and beneath a part: where it lies in the array, and where odd elements do.
    void draw_tracks(Rect panel) {
        for (const bool upright : {true, false}) {
            const u64 all = upright ? window_.all_rows() : window_.width;
            const u64 first = upright ? window_.first_row : window_.first_column;
            const u64 fold = upright ? window_.fold_rows : window_.fold_columns;
            const u64 seen = (upright ? window_.rows : window_.columns) * fold;
            if (seen >= all) continue;
            const Rect track =
                upright ? Rect{panel.right() + 2, panel.y, 4, panel.h} : Rect{panel.x, panel.bottom() + 2, panel.w, 4};
            const auto part = [&](u64 from, u64 length) {
                const float room = upright ? track.h : track.w;
                const float size = std::max(5.0F, room * real(length) / real(all));
                const float at = std::min(room - size, room * real(from) / real(all));
                return upright ? Rect{track.x, track.y + at, track.w, size}
                               : Rect{track.x + at, track.y, size, track.h};
            };
            const Touch touch = canvas_.touch(track.inset(-2), "track of " + handle_.id, upright);
            canvas_.fill(track, theme_.raised, 2);
            canvas_.fill(part(first, seen), touch.hovered || touch.held ? theme_.text : theme_.muted, 2);
            for (const OddSpot& spot : map_.odd_elsewhere) {
                canvas_.fill(part(upright ? spot.element / window_.width : spot.element % window_.width, 1).inset(-1),
                             odd_colour(theme_, spot.kind));
            }
            if (!touch.held) continue;
            const float share =
                upright ? (canvas_.pointer().y - track.y) / track.h : (canvas_.pointer().x - track.x) / track.w;
            const s64 by =
                std::llround((std::clamp(share, 0.0F, 1.0F) * real(all) - real(first) - real(seen) / 2) / real(fold));
            if (by != 0) look(panned(map_.form, window_, upright ? 0 : by, upright ? by : 0));
        }
    }

    void use_pointer(Rect panel) {
        const std::string id = "cells of " + handle_.id;
        Touch touch = canvas_.touch(panel, id, 0);
        const Drag drag = drag_of(canvas_, id, touch);
        ArrayGrip& grip = canvas_.kept<ArrayGrip>();
        const Point pointer = canvas_.pointer();
        const float notches = canvas_.zooming_wheel(panel);
        if (drag.began) grip = {window_};
        if (drag.moving && !grip.window.whole()) {
            return look(panned(map_.form, grip.window, std::llround((drag.from.x - pointer.x) / tiling_.pitch.x),
                               std::llround((drag.from.y - pointer.y) / tiling_.pitch.y)));
        }
        const std::optional<u64> cell =
            touch.hovered ? tiling_.index_at({pointer.x - corner_.x, pointer.y - corner_.y}) : std::nullopt;
        if (!cell) return;
        grip.notches += notches;
        if (std::abs(grip.notches) >= 0.9F) {
            const bool in = std::exchange(grip.notches, 0.0F) > 0;
            if (in || !window_.whole()) look(zoomed(map_.form, window_, in, window_.element(*cell)));
        }
        canvas_.outline(box_of(*cell), theme_.text, 0, 1.5F);
        touch.clicked = drag.clicked;
        use_cell(context_, map_.shown, map_.cells[*cell], touch);
    }

    const PaintContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const ArrayHandle& handle_;
    const ArrayMap& map_;
    const CellWindow& window_;
    bool bare_;
    Tiling tiling_;
    Point corner_;
    float gap_ = 0;
};

}  // namespace

SizeHint size_hint_of(const PaintContext& context, const ArrayMap& map, bool bare) {
    const CellWindow& window = map.window;
    const u64 rows = std::max<u64>(1, window.rows);
    const float labels =
        bare || is_one_line(map) ? 0 : context.canvas.width(row_label(map, rows - 1), context.theme.index()) + 6;
    const float name = context.canvas.width(map.shown.name, {Face::bold, 14.5F});
    // Lines lie one above another, where there is width to spare for their numbers.
    const float stretch = context.model.zoom.lines && rows > 2 ? 1.8F : 1;
    const Point cells{stretch * real(std::max<u64>(1, window.columns) * layers_across(window)),
                      real(rows * layers_down(window))};
    // An image is worth its room however small its pixels are.
    const float shrink = map.form.channels != 0 ? std::min(1.0F, 32 / std::max(cells.x, cells.y)) : 1;
    const std::size_t letters = map.cells.empty() || map.form.channels != 0 ? 0 : map.cells.front().longest_value;
    const float smallest = context.theme.smallest;
    return {.group = map.role == ArrayMap::Role::output ? 3 : static_cast<u32>(map.role),
            .cells = {cells.x * shrink, cells.y * shrink},
            .weight = std::sqrt(stretch) * (shrink < 1 ? 1.5F : 1),
            .largest_cell = 84,
            .margin = {labels, map_heading_height + (window.layer_rows != 0 ? 0
                                                     : bare                 ? 3
                                                                            : map_index_height)},
            .least_width = std::min(name, 130.0F) + (map.shown.odd.empty() ? 66.0F : 100.0F),
            .gaps = gaps_of(window, bare),
            .legible = {(real(std::min<std::size_t>(letters, 5)) * 0.62F * smallest + 4.5F) / stretch,
                        smallest * 1.06F + 1}};
}

std::vector<Rect> draw_array_map(const PaintContext& context, const PanelPlace& place, const ArrayHandle& handle,
                                 bool bare) {
    return ArrayPainter(context, handle, bare).draw(place);
}

}  // namespace warpchalk::gui
