// Follows the values that are affine in the block's index, as indices and addresses do.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/accelerate/trace/block_trace.hpp"

namespace warpchalk {

class TraceBuilder;

// A trace's Deltas, by number. Number 0 is none at all.
class DeltaTable {
public:
    __extension__ using Wide = __int128;

    DeltaTable() { number_of({}); }

    // Empty if the table is full.
    std::optional<u32> number_of(const BlockTrace::Strides& strides);
    const BlockTrace::Strides& strides(u32 delta) const { return deltas_[delta].strides; }
    // The trace is only for blocks in which the delta is within these.
    void limit(u32 delta, Wide least, Wide most);
    const std::vector<BlockTrace::Delta>& all() const { return deltas_; }

private:
    std::vector<BlockTrace::Delta> deltas_;
    std::map<BlockTrace::Strides, u32> numbers_;
};

// The delta of an instruction's result in these lanes, before `builder` has taken that in. Empty if it is not affine.
std::optional<u32> delta_of_result(const InstructionDesc& desc, LaneMask lanes, TraceBuilder& builder);

}  // namespace warpchalk
