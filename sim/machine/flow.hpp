// What steers a warp: branches, calls, returns and exits. An instruction that uses these must be the last of its
// straight run, which it is when its OpKind is `branch` or later.
#pragma once

#include <span>

#include "sim/machine/execution.hpp"

namespace warpchalk {

// A `.param` variable as the handlers see it.
class ParamCells {
public:
    ParamCells(Registers registers, ParamSlots slots, u32 cell_count)
        : cells_(registers.cells<u32>(slots.first)), cell_count_(cell_count) {}

    u32& word(u32 index, u32 lane) const { return cells_[index * cell_count_ + lane]; }
    u64 get64(u32 lane) const { return word(0, lane) | u64{word(1, lane)} << 32; }

private:
    u32* cells_;
    u32 cell_count_;
};

// The caller's side of a call.
struct CallSite {
    std::vector<ParamSlots> arguments;
    std::vector<ParamSlots> results;
    Handler move =
        nullptr;  // Of 32-bit cells. Its stores are as wide as the loads that follow, which then need not wait.
};

// Leaves only `active` on the current path. The other lanes, whose guard failed, wait after the instruction.
void narrow_path(const Op& op, LaneMask active, Execution& execution);

// The call's Op must have its CallSite as `data`.
void call_function(const Op& op, u32 function, Execution& execution);
void return_from_function(Execution& execution);
// `lanes` are on the current path.
void exit_lanes(const Op& op, LaneMask lanes, Execution& execution);
// A failed assertion, or with no text a trap. The lanes exit, and the rest of the grid goes on so that every thread
// with the same fault is found.
void abort_lanes(const Op& op, LaneMask lanes, std::string assertion, Execution& execution);

}  // namespace warpchalk
