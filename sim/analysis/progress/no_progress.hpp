// What is said of a launch that did not end.
#pragma once

#include <string>
#include <variant>

#include "sim/machine/grid_run.hpp"

namespace warpchalk {

struct LimitReached {
    std::string text;    // "10 s"
    double seconds = 0;  // How long the launch has run, if the limit is one of time.
};

Finding judge_deadlock(const GridRun& grid);
// A finding only if a loop is shown never to end.
std::variant<Finding, Unchecked> judge_stopped_launch(const GridRun& grid, const LimitReached& limit);

}  // namespace warpchalk
