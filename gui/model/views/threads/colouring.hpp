// What the colours of cells mean, under each Colouring.
#pragma once

#include "gui/model/views/threads/cells.hpp"

namespace warpchalk::gui {

struct LegendItem {
    Tint tint;
    std::string words;
};

struct Legend {
    std::vector<LegendItem> items;
    std::string caveat;  // What the colours leave out.
};

// Neighbouring blocks differ, across and down.
u32 block_hue(Dim3 grid, u64 block);

Tint flow_tint(Light light);
// Sets `tint` and `tag`, from the tallies and the numbers.
void colour_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells);
Legend legend_of(const ThreadsScene& scene);

}  // namespace warpchalk::gui
