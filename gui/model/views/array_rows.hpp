// The arrays of the Threads view: which to show, which of their cells, and what joins them to threads.
#pragma once

#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct Cell {
    enum class Look : u8 { plain, written, current, outside };

    s64 index = 0;
    std::string label;  // "17", or "3,1" in an array of arrays.
    std::string value;  // Rounded if long. Empty where nothing has written it, or it is outside the array.
    std::string tip;    // "y[17] = 18"
    Look look = Look::plain;
    bool chosen = false;
    bool after_gap = false;  // Cells before it are folded away.
};

struct CellLink {
    ThreadId thread;
    std::size_t cell = 0;
    bool faulted = false;
};

struct ArrayRow {
    std::string name;
    std::string details;  // "global memory · 18 floats"
    bool written = false;
    bool current = false;  // Its links are the step's own, and not an earlier access of the same line.
    std::vector<Cell> cells;
    std::vector<CellLink> links;
};

struct ArrayRows {
    std::vector<ArrayRow> read;
    std::vector<ArrayRow> written;
    std::string left_out;  // "also read: a and b"
};

// `threads` are drawn side by side, and `first_lane` of them come before the step's warp.
ArrayRows array_rows(const Session& session, u32 threads, u32 first_lane);

}  // namespace warpchalk::gui
