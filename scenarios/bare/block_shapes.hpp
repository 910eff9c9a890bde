// The blocks that a kernel may have been written for.
#pragma once

#include <array>

#include "scenarios/bare/reading.hpp"

namespace warpchalk::guessing {

struct BlockShapes {
    // The likeliest first. An axis that the kernel never reads is empty.
    std::vector<std::array<Formula, 3>> shapes;
    bool is_fixed = false;  // By a tile, a constant stride or an assertion.
    bool is_unmet = false;  // What those ask for is no block that a GPU would take.
};

BlockShapes block_shapes(const Reading& reading);

}  // namespace warpchalk::guessing
