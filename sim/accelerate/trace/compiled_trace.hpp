// A trace's steps as machine code, where they can be. Nothing looks at a traced block's registers, so a value that is
// used up within a run of steps is never stored. Runs that differ only in their addresses share their code.
#pragma once

#include <vector>

#include "sim/accelerate/fusion/fused_code.hpp"
#include "sim/accelerate/trace/block_trace.hpp"

namespace warpchalk {

class CompiledTrace {
public:
    // By base: whether some observer is told of its loads, and of its stores. Those keep their handlers.
    using Watched = std::vector<std::pair<bool, bool>>;

    // Some steps of one warp.
    struct Stage {
        FusedFunction code = nullptr;  // If null, their handlers are called.
        std::span<const TraceStep> steps;
        LaneMask lanes = 0;
        u32 warp = 0;
        u32 first_offset = 0;
    };

    CompiledTrace(const BlockTrace& trace, const Launch& launch, const Watched& watched);

    // False if it stopped short. The execution's `terms` are the trace's deltas, and then where each base lies.
    // The code does not note the pages that it writes.
    bool run(TraceExecution& execution, Block& block) const;

private:
    class Planner;

    std::vector<Stage> stages_;
    std::vector<u64> offsets_;  // Of the accesses that the code makes.
    std::shared_ptr<const void> code_;
};

}  // namespace warpchalk
