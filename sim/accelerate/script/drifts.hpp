// Follows the values that move with the block's index at a steady rate, as indices and addresses do.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/accelerate/script/block_script.hpp"

namespace warpchalk {

class ScriptDraft;

// A script's Drifts, by number. Number 0 is none at all.
class DriftTable {
public:
    __extension__ using Wide = __int128;

    DriftTable() { number_of({}); }

    // Empty if the table is full.
    std::optional<u32> number_of(const BlockScript::Rates& rates);
    const BlockScript::Rates& rates(u32 drift) const { return drifts_[drift].rates; }
    // The script is only for blocks in which the drift is within these.
    void limit(u32 drift, Wide least, Wide most);
    const std::vector<BlockScript::Drift>& all() const { return drifts_; }

private:
    std::vector<BlockScript::Drift> drifts_;
    std::map<BlockScript::Rates, u32> numbers_;
};

// What an integer instruction does to a drift.
class DriftRule {
public:
    explicit DriftRule(const ptx::Instruction& instruction);

    // The drift of its result in these lanes, before `draft` has taken that in. Empty if it is not steady.
    std::optional<u32> apply(const OpInfo& info, LaneMask lanes, ScriptDraft& draft) const;

private:
    enum class Kind : u8 { none, move, convert, add, sub, mul, mad, shl, shr, bit_or, bit_and, equal, less, at_most };

    class Application;

    Kind kind_ = Kind::none;
    ptx::Type source_ = ptx::Type::b32;
    u32 result_bytes_ = 0;
};

}  // namespace warpchalk
