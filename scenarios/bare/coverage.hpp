// Which size each axis of the grid, or of the block, runs along.
#pragma once

#include <array>

#include "scenarios/bare/reading.hpp"

namespace warpchalk::guessing {

struct Cover {
    Polynomial length;
    Polynomial per_block;
    bool guarded = false;
    bool strides = false;  // A loop takes the grid along, so any number of blocks will do.

    // How many blocks that takes.
    Formula blocks() const;
};

struct Coverage {
    std::array<std::optional<Cover>, 3> grid;  // Empty where no size tells how many blocks there are.
    std::vector<Cover> within_block;
};

Coverage coverage_of(const Reading& reading);

}  // namespace warpchalk::guessing
