// Which part of an array is on the stage, and how far it is folded.
#pragma once

#include <optional>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

// Elements that follow one another, and lie in one cell or in none.
struct CellStretch {
    std::optional<u64> cell;
    u64 begin = 0;
    u64 end = 0;
};

// A rectangle of an array whose rows are `width` elements long, in cells of `fold_rows` by `fold_columns` elements.
// Of an array in layers it is the same rectangle of several, whose cells follow one another.
struct CellWindow {
    u64 count = 0;
    u64 width = 1;
    u64 first_row = 0;
    u64 first_column = 0;
    u64 rows = 0;
    u64 columns = 0;
    u64 fold_rows = 1;
    u64 fold_columns = 1;
    u64 layer_rows = 0;  // 0 if the array has no layers.
    u64 first_layer = 0;
    u64 layers = 1;
    u64 fold_layers = 1;

    u64 size() const { return layers * rows * columns; }
    u64 fold() const { return fold_layers * fold_rows * fold_columns; }
    bool folded() const { return fold() > 1; }
    u64 all_rows() const { return (count + width - 1) / width; }
    u64 height() const { return layer_rows != 0 ? layer_rows : all_rows(); }
    u64 all_layers() const { return layer_rows != 0 ? (all_rows() + layer_rows - 1) / layer_rows : 1; }
    bool whole() const;
    // The first of the cell's elements. It is `count` or more where the last row falls short.
    u64 element(u64 cell) const;
    std::optional<u64> cell(u64 element) const { return element < count ? stretch(element).cell : std::nullopt; }
    CellStretch stretch(u64 element) const;
};

// How an array is to be drawn.
struct ArrayForm {
    u64 count = 0;
    u64 width = 0;  // 0 for a plain line, which is wrapped into rows.
    u64 layer_rows = 0;
    u64 channels = 0;   // The elements of a pixel, if it is an image.
    bool wide = false;  // A line has the whole width of the stage.
};

struct ElementPlace {
    u64 layer = 0;
    u64 row = 0;
    u64 column = 0;
};

struct ElementBox {
    ElementPlace first;
    ElementPlace extent;
};

// As the options `around` and `span` have it.
struct ArraySight {
    u64 around = 0;
    u64 span = 0;
    bool operator==(const ArraySight&) const = default;
};

// The cells in a row of a narrow line that has so many.
u64 wrapped_width(u64 cells);

// There must be a width, for these three. The second moves the box inside the array, and folds it if it is large.
ElementPlace place_of(const ArrayForm& form, u64 element);
CellWindow window_over(const ArrayForm& form, ElementBox box);
CellWindow window_folded_to(const ArrayForm& form, u64 most_rows, u64 most_columns);

CellWindow whole_window(const ArrayForm& form);
CellWindow window_at(const ArrayForm& form, ArraySight sight);
// One step in or out, with `pivot` staying where it is; without one, the middle.
ArraySight zoomed(const ArrayForm& form, const CellWindow& window, bool in, std::optional<u64> pivot = {});
// By so many cells.
ArraySight panned(const ArrayForm& form, const CellWindow& window, s64 across, s64 down, s64 deep = 0);

}  // namespace warpchalk::gui
