// One warp instruction of a run, in full. Steps are never stored: they are regenerated for what is on screen.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "sim/base/source.hpp"
#include "sim/model/access_cost.hpp"
#include "sim/model/address_space.hpp"
#include "sim/model/instruction_desc.hpp"

namespace warpchalk {

struct Launch;

// How many warp instructions have been executed since the run began. Position n is the moment after step n.
using Position = u64;

struct StepAccess {
    static constexpr u32 max_width = 32;
    using Value = std::array<std::byte, max_width>;

    Space space = Space::global;
    Request request;       // Its `lanes` are those that were served; `addresses` also holds those of `faulted`.
    LaneMask faulted = 0;  // Refused: such a load gives 0, and such a store does nothing.
    AccessCost cost;
    std::array<std::optional<Region>, max_lanes> regions;  // The array that each lane hit, or ran out of.
    std::array<Value, max_lanes> values{};                 // What each served lane's bytes hold afterwards.
};

struct Step {
    Position position = 0;
    StepName name;
    const Launch* launch = nullptr;
    Pc pc = 0;
    Pc site = 0;  // Where its counts are in LaunchReport::sites: `pc`, or the user's call if that is in a library.
    OpKind kind = OpKind::compute;
    const SourceLine* where = nullptr;  // Never null; see WarpView::where.
    LaneMask active = 0;                // Lanes at this instruction, whether or not their guard held.
    LaneMask live = 0;                  // Lanes that had not exited before it.
    bool conditional = false;           // A branch that has more than one way to go.
    LaneMask taken = 0;                 // Lanes that jumped.
    bool ends_line = false;             // It counts as a step of Unit::line.
    bool is_access_step = false;        // It counts as a step of Unit::access: local memory does only if it faults.
    std::shared_ptr<const StepAccess> access;  // Of any space; null if it touched no memory.
};

}  // namespace warpchalk
