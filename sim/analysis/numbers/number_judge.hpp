// Whether an instruction that has just been executed made a bad number, or only passed one on.
#pragma once

#include "sim/analysis/numbers/bad_numbers.hpp"
#include "sim/analysis/numbers/number_facts.hpp"

namespace warpchalk::numbers {

// The operands of an instruction that is about to overwrite some of them.
struct KeptOperands {
    StepName step;  // The one before it.
    Pc pc = no_pc;
    std::map<Slot, std::vector<std::byte>> cells;
};

struct NumberJudge {
    const WarpView& warp;
    LaneMask lanes;
    const BlockLabels& labels;
    NumberFacts& facts;
    BadNumbers& found;
    const KeptOperands* kept;  // Null unless it is done in place.

    // `result` comes with the labels of wrong integers that it was computed from, and gains the others.
    void judge(LaneLabels& result) const;

private:
    const OpInfo& info() const { return warp.kernel().info[warp.pc()]; }
    const std::byte* cells_before(const OperandUse& operand) const;
    LaneCells before(const OperandUse& operand) const { return {cells_before(operand), operand.type}; }
    template <class Signed>
    void judge_integers(LaneLabels& result) const;
    void judge_floats(std::span<const OperandUse> operands, const OperandUse& made, LaneLabels& result) const;
    void judge_matrix(LaneLabels& result) const;
};

}  // namespace warpchalk::numbers
