// How features name the cells and threads of a picture to one another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

struct CellRef {
    Space space = Space::global;
    Address address = 0;
    u32 width = 0;
    u64 block = 0;     // Whose array it is, in shared memory.
    std::string name;  // "C[5]"; may be empty.
};

// A feature of the session: the cell that was clicked last.
struct PickedCell {
    std::optional<CellRef> cell;
};

// What a feature wants marked. The threads are of the moment's launch.
struct Highlights {
    std::vector<CellRef> cells;
    std::vector<ThreadId> threads;
};

}  // namespace warpchalk::gui
