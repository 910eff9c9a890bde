// The measures of a whole program's run, all from its replay.
#pragma once

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/program/data_flow.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk::grading {

// Throws ValueError.
f64 measure_program(const Criterion& budget, HostScope& knobs, Replay& replay, const MemoryUse& use);

// Whether it leaves to one thread, or to one in each warp, what the reference spreads widely.
bool is_serial_work(const MemoryUse& solution, const MemoryUse& reference);

}  // namespace warpchalk::grading
