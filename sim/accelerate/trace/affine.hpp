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

// What an integer instruction does to a delta.
class AffineRule {
public:
    explicit AffineRule(const ptx::Instruction& instruction);

    // The delta of its result in these lanes, before `builder` has taken that in. Empty if it is not affine.
    std::optional<u32> apply(const OpInfo& info, LaneMask lanes, TraceBuilder& builder) const;

private:
    enum class Kind : u8 { none, move, convert, add, sub, mul, mad, shl, shr, bit_or, bit_and, equal, less, at_most };

    class Application;

    Kind kind_ = Kind::none;
    ptx::Type source_ = ptx::Type::b32;
    u32 result_bytes_ = 0;
};

}  // namespace warpchalk
