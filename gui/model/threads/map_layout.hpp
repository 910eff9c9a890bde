// Shares a rectangle out among the panels of the map picture, so that their cells are as large as they can be.
#pragma once

#include <span>
#include <vector>

#include "gui/model/base/geometry.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::gui {

struct SizeHint {
    u32 group = 0;     // Groups follow one another, across or down.
    Point cells;       // How many, across and down.
    float weight = 1;  // Of its cells' size, against other panels'.
    float largest_cell = 0;
    Point margin;  // To the left of the cells, and above them.
    float least_width = 0;
    Point gaps;     // Among the cells, whatever their size.
    Point legible;  // A cell that is this high is made up to this wide, if there is room to spare.
};

struct PanelPlace {
    Rect heading;  // As wide as it may be, and as high as the margin.
    Rect cells;
    float cell = 0;  // The height of one.
};

// `wishes` are in the order of their groups. Where it matters little, groups go down if `downwards`.
std::vector<PanelPlace> arrange_panels(Rect area, std::span<const SizeHint> wishes, bool downwards);

}  // namespace warpchalk::gui
