// A block's barriers. As on sm_70 and later, they count threads, and do not wait for those that have exited.
#pragma once

#include "sim/machine/execution.hpp"

namespace warpchalk {

// The `data` of a barrier's Op.
struct BarrierUse {
    enum class Result : u8 { none, count, all, any };

    bool waits = true;
    Result result = Result::none;
    Slot destination = 0;
};

// `threads` is how many must arrive, or 0 for the whole block. `votes` are the lanes whose predicate holds.
void arrive_at_barrier(const Op& op, LaneMask active, u32 barrier, u32 threads, LaneMask votes, Execution& execution);
void release_full_barriers(const Op& op, Execution& execution);

}  // namespace warpchalk
