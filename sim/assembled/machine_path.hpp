// From the PTX instructions that a warp executed to the machine instructions that it would issue.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/assembled/machine_kernel.hpp"

namespace warpchalk::assembled {

struct PtxStep {
    Pc pc = 0;
    LaneMask active = 0;  // The lanes at it, whatever their guard.
    bool operator==(const PtxStep&) const = default;
};

struct MachineStep {
    u32 instruction = 0;  // Into MachineKernel::instructions.
    // The PtxStep whose access it makes, if it `is_ptx_access`. None if no lane came there, so that its predicate is
    // false: it is then issued, and touches nothing.
    u32 ptx_step = no_index;
    LaneMask active = 0;
};

// It remembers what it has worked out, so keep one for each kernel. Both must outlive it. Not for several threads.
class PathFinder {
public:
    PathFinder(const Kernel& kernel, const MachineKernel& code);
    ~PathFinder();
    PathFinder(const PathFinder&) = delete;
    PathFinder& operator=(const PathFinder&) = delete;

    // `steps` are all of one warp's from its start, and may stop before its end. The result depends on nothing else.
    // Division and its kin take their fast paths, and a loop that only the machine code has runs once.
    std::vector<MachineStep> follow(std::span<const PtxStep> steps);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk::assembled
