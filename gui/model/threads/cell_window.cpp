#include "gui/model/threads/cell_window.hpp"

#include <algorithm>
#include <bit>

namespace warpchalk::gui {
namespace {

constexpr u64 most_line_cells = 2048;
constexpr u64 most_image_side = 104;
constexpr u64 most_unfolded_volume = 4608;
constexpr u64 layers_of_a_part = 3;

u64 divided_up(u64 value, u64 by) {
    return (value + by - 1) / by;
}

u64 pixel_length(const ArrayForm& form) {
    return std::max<u64>(1, form.channels);
}

// In pixels, where the array is an image.
ElementPlace whole_extent(const ArrayForm& form) {
    const u64 rows = divided_up(form.count, form.width);
    const u64 height = form.layer_rows != 0 ? form.layer_rows : rows;
    return {divided_up(rows, height), height, divided_up(form.width, pixel_length(form))};
}

// The least that shows it all: past the side of a layer, all the layers come into sight.
u64 whole_span(const ArrayForm& form) {
    if (form.width == 0) return divided_up(form.count, pixel_length(form));
    const ElementPlace all = whole_extent(form);
    return std::max(all.row, all.column) * (all.layer > layers_of_a_part ? 2 : 1);
}

u64 start_around(u64 middle, u64 length) {
    return middle - std::min(middle, length / 2);
}

CellWindow line_window(const ArrayForm& form, ArraySight sight) {
    const u64 fold = std::bit_ceil(divided_up(sight.span, most_line_cells));
    const u64 cells = divided_up(sight.span, fold);
    const u64 columns = !form.wide ? wrapped_width(cells)
                                   : std::min<u64>(cells, cells <= 256    ? 32
                                                          : cells <= 1024 ? 64
                                                                          : 128);
    CellWindow window{.count = form.count,
                      .width = columns * fold * pixel_length(form),
                      .columns = columns,
                      .fold_columns = fold * pixel_length(form)};
    window.rows = std::min(divided_up(cells, columns), window.all_rows());
    window.first_row =
        std::min(start_around(sight.around / window.width, window.rows), window.all_rows() - window.rows);
    return window;
}

ElementPlace middle_of(const CellWindow& window) {
    return {window.first_layer + window.layers * window.fold_layers / 2,
            window.first_row + window.rows * window.fold_rows / 2,
            window.first_column + window.columns * window.fold_columns / 2};
}

u64 element_at(const CellWindow& window, ElementPlace place) {
    const u64 row =
        std::min(place.layer, window.all_layers() - 1) * window.height() + std::min(place.row, window.height() - 1);
    return std::min(row * window.width + std::min(place.column, window.width - 1), window.count - 1);
}

u64 span_of(const ArrayForm& form, const CellWindow& window) {
    if (window.whole()) return whole_span(form);
    const u64 across = window.columns * window.fold_columns / pixel_length(form);
    if (form.width == 0) return window.rows * across;
    const ElementPlace all = whole_extent(form);
    return std::min(std::max(across, window.rows * window.fold_rows), std::max(all.row, all.column));
}

u64 moved_by(u64 from, s64 by) {
    return static_cast<u64>(std::max<s64>(0, static_cast<s64>(from) + by));
}

}  // namespace

bool CellWindow::whole() const {
    return layers * fold_layers >= all_layers() && rows * fold_rows >= height() && columns * fold_columns >= width;
}

u64 CellWindow::element(u64 cell) const {
    const u64 row = cell / columns;
    const u64 layer = first_layer + row / rows * fold_layers;
    return (layer * layer_rows + first_row + row % rows * fold_rows) * width + first_column +
           cell % columns * fold_columns;
}

CellStretch CellWindow::stretch(u64 element) const {
    const u64 line = element / width;
    const u64 begin = line * width;
    const u64 end = begin + width;
    // What lies before the window wraps round, and so is past it too.
    const u64 layer = ((layer_rows != 0 ? line / layer_rows : 0) - first_layer) / fold_layers;
    const u64 row = ((layer_rows != 0 ? line % layer_rows : line) - first_row) / fold_rows;
    if (layer >= layers || row >= rows) return {std::nullopt, begin, end};
    if (element < begin + first_column) return {std::nullopt, begin, begin + first_column};
    const u64 column = (element - begin - first_column) / fold_columns;
    const u64 from = begin + first_column + column * fold_columns;
    if (column >= columns) return {std::nullopt, from, end};
    return {(layer * rows + row) * columns + column, from, std::min(from + fold_columns, end)};
}

u64 wrapped_width(u64 cells) {
    return std::min<u64>(cells, cells <= 64 ? 8 : cells <= 256 ? 16 : 32);
}

CellWindow window_folded_to(const ArrayForm& form, u64 most_rows, u64 most_columns) {
    CellWindow window{.count = form.count, .width = form.width};
    window.fold_rows = divided_up(window.all_rows(), most_rows);
    window.fold_columns = divided_up(form.width, most_columns);
    window.rows = divided_up(window.all_rows(), window.fold_rows);
    window.columns = divided_up(form.width, window.fold_columns);
    return window;
}

ElementPlace place_of(const ArrayForm& form, u64 element) {
    const u64 height = whole_extent(form).row;
    const u64 line = element / form.width;
    return {line / height, line % height, element % form.width / pixel_length(form)};
}

CellWindow window_over(const ArrayForm& form, ElementBox box) {
    const ElementPlace all = whole_extent(form);
    const ElementPlace seen{std::min(box.extent.layer, all.layer), std::min(box.extent.row, all.row),
                            std::min(box.extent.column, all.column)};
    const u64 side = std::max(seen.row, seen.column);
    const bool small = seen.layer <= 16 && side <= 72 && seen.layer * seen.row * seen.column <= most_unfolded_volume;
    const u64 fold_layers = small ? 1 : divided_up(seen.layer, 8);
    const u64 layers = divided_up(seen.layer, fold_layers);
    const u64 share = layers == 1 ? 1 : layers <= 4 ? 2 : 3;
    // Powers of two keep to the edges of blocks. Cells stay square, unless that would leave a sliver.
    const u64 fold = small                ? 1
                     : form.channels != 0 ? divided_up(side, most_image_side / share)
                                          : std::bit_ceil(divided_up(side, 48 / share));
    const auto fold_of = [&](u64 length) {
        return form.channels != 0 ? fold : std::min(fold, std::bit_ceil(divided_up(length, 16)));
    };
    const u64 down = fold_of(seen.row);
    const u64 across = fold_of(seen.column);
    const auto start = [](u64 wanted, u64 length, u64 limit, u64 step) {
        return std::min(wanted / step, divided_up(limit, step) - divided_up(length, step)) * step;
    };
    return {.count = form.count,
            .width = form.width,
            .first_row = start(box.first.row, seen.row, all.row, down),
            .first_column = start(box.first.column, seen.column, all.column, across) * pixel_length(form),
            .rows = divided_up(seen.row, down),
            .columns = divided_up(seen.column, across),
            .fold_rows = down,
            .fold_columns = across * pixel_length(form),
            .layer_rows = form.layer_rows,
            .first_layer = start(box.first.layer, seen.layer, all.layer, fold_layers),
            .layers = layers,
            .fold_layers = fold_layers};
}

CellWindow whole_window(const ArrayForm& form) {
    return window_at(form, {0, whole_span(form)});
}

CellWindow window_at(const ArrayForm& form, ArraySight sight) {
    const u64 span = std::min(sight.span, whole_span(form));
    if (form.width == 0) return line_window(form, {sight.around, span});
    const ElementPlace all = whole_extent(form);
    const ElementPlace middle = place_of(form, std::min(sight.around, form.count - 1));
    const u64 layers = span > std::max(all.row, all.column) ? all.layer : layers_of_a_part;
    return window_over(
        form, {{start_around(middle.layer, layers), start_around(middle.row, span), start_around(middle.column, span)},
               {layers, span, span}});
}

ArraySight zoomed(const ArrayForm& form, const CellWindow& window, bool in, std::optional<u64> pivot) {
    // Either way, a step shows four times as many elements, or a quarter.
    const u64 factor = form.width == 0 ? 4 : 2;
    const u64 before = span_of(form, window);
    const u64 span =
        std::min(whole_span(form), in ? std::max(divided_up(before, factor), 2 * factor) : before * factor);
    const ElementPlace middle = middle_of(window);
    const u64 element = pivot.value_or(element_at(window, middle));
    const auto towards = [&](u64 fixed, u64 from) {
        return moved_by(fixed, static_cast<s64>(from - fixed) * static_cast<s64>(span) / static_cast<s64>(before));
    };
    if (form.width == 0) return {std::min(towards(element, element_at(window, middle)), form.count - 1), span};
    const ElementPlace at = place_of(form, element);
    return {element_at(window, {at.layer, towards(at.row, middle.row), towards(element % form.width, middle.column)}),
            span};
}

ArraySight panned(const ArrayForm& form, const CellWindow& window, s64 across, s64 down, s64 deep) {
    const ElementPlace middle = middle_of(window);
    return {element_at(window, {moved_by(middle.layer, deep * static_cast<s64>(window.fold_layers)),
                                moved_by(middle.row, down * static_cast<s64>(window.fold_rows)),
                                moved_by(middle.column, across * static_cast<s64>(window.fold_columns))}),
            span_of(form, window)};
}

}  // namespace warpchalk::gui
