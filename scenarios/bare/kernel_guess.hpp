// The search for a way to run one kernel in which any error is the kernel's own.
#pragma once

#include "scenarios/bare/reading.hpp"
#include "scenarios/bare/trials.hpp"

namespace warpchalk::guessing {

// A finding, as it is known again in another run.
using FindingMark = std::pair<FindingKind, u32>;
inline FindingMark mark_of(const Finding& finding) {
    return {finding.kind, finding.where.line};
}

struct KernelGuess {
    Reading reading;
    KernelPlan plan;
    // The sizes that leave no thread spare, where the plan's own do; and the errors that go away with them.
    std::map<std::string, s64> even_sizes;
    std::set<FindingMark> at_edge;
    // The sizes that were not given, since the kernel makes no attempt to handle an edge.
    std::map<std::string, s64> spared_sizes;
    std::set<FindingMark> of_block;  // Errors that another block, no less likely, does not have.
    bool is_measured = true;         // False if the trials were cut short, so that lengths may be too small.
};

// Throws InputError or Unsupported, saying what it needs to be told.
KernelGuess guess_kernel(const WrittenKernel& kernel, const inspect::Syntax& syntax, const Trials& trials,
                         const Told& told);

}  // namespace warpchalk::guessing
