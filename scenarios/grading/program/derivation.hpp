// Whether a right output comes from the input through kernels. The reference sets the standard, so that nothing is
// asked of a solution that the reference does not do. docs/homework.md has the rule.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenarios/grading/program/data_flow.hpp"
#include "scenarios/grading/program/output_items.hpp"
#include "scenarios/grading/program/solution_run.hpp"

namespace warpchalk::grading {

// What the reference does on one input.
struct Derivation {
    // For each item of the outputs, one after another: whether it changes with the device's results. If the disturbed
    // reference printed something else altogether, as on failing its own check, it is only known that some do.
    std::vector<bool> follows;
    bool follows_exactly = false;
    bool computes = false;           // They follow results that kernels did not merely hand back.
    bool responds = false;           // Those change with the data that the host gave.
    bool combines = false;           // And come of several elements each.
    bool prints_results = false;     // The host does not rework them.
    bool libraries_compute = false;  // It calls one.
    u64 instructions = 0;

    bool asks_anything() const { return std::ranges::count(follows, true) != 0; }
};

// A run whose outputs are right, and the means to make it again.
struct RightRun {
    const Exercise& exercise;
    std::size_t input = 0;
    const SolutionRun& run;
    const Recording& recording;
    const DataFlow& flow;
    std::function<SolutionRun(Disturbance)> disturbed;
};

Derivation derivation_of_reference(const RightRun& reference, bool libraries_compute);

struct DerivationVerdict {
    std::string problem;        // In sentences; empty if there is none.
    bool host_reworks = false;  // What it prints follows the kernels' results, but is not among them.
};

DerivationVerdict judge_derivation(const Derivation& standard, const RightRun& solution);

}  // namespace warpchalk::grading
