// The arrays of the row picture: which to show, which of their cells, and what joins them to threads.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {

struct CellLink {
    ThreadId thread;
    std::size_t cell = 0;
    bool faulted = false;
    bool current = false;  // It is the step's own, and not an earlier access of the same line.
};

struct ArrayRow {
    ShownArray shown;
    std::string details;  // "global memory · 18 floats"
    bool written = false;
    bool per_block = false;  // The cells are those of each block's own copy, one after another.
    std::size_t rank = 0;    // Where there is no room for all, the highest go first.
    std::vector<Cell> cells;
    std::vector<CellLink> links;
};

struct ArrayRows {
    std::vector<ArrayRow> read;
    std::vector<ArrayRow> written;
    std::vector<ShownArray> left_out;  // Hidden, or past the most that are drawn.
};

// `threads` of the `blocks` are drawn side by side, and `first_lane` of them come before the step's warp.
ArrayRows array_rows(const ThreadsScene& scene, BlockRange blocks, u32 threads, u32 first_lane);

}  // namespace warpchalk::gui
