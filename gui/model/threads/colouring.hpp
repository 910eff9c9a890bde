// What the colours of cells mean, under each Colouring.
#pragma once

#include "gui/model/run/block_hue.hpp"
#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {

struct LegendItem {
    Tint tint;
    std::string words;
};

struct Legend {
    std::vector<LegendItem> items;
    std::string caveat;  // What the colours leave out.
};

Tint flow_tint(Light light);
// Sets `tint` and `tag`, from the tallies and the numbers.
void colour_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells);
Legend legend_of(const ThreadsScene& scene);

}  // namespace warpchalk::gui
