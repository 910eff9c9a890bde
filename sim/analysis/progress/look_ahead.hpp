// Runs a copy of a stopped grid a little further, to learn where its loops are going.
#pragma once

#include <optional>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

// Threads that are shown never to leave a loop.
struct EndlessLoop {
    SourceLine where;
    ThreadSet threads;
    bool polls = false;  // Its exit hangs on an atomic or volatile read.
};

struct Forecast {
    std::optional<EndlessLoop> endless;
    // How many instructions a warp of the oldest block will have executed when the counter of its loop reaches the end.
    std::optional<double> warp_instructions;
};

// Leaves the grid and its memory as they were.
Forecast look_ahead(const GridRun& grid);

}  // namespace warpchalk
