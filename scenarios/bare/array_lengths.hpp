// The shape of each of a kernel's arrays in terms of its sizes, from what trials touched.
#pragma once

#include <span>

#include "scenarios/bare/coverage.hpp"
#include "scenarios/bare/trials.hpp"

namespace warpchalk::guessing {

struct MeasuredPlan {
    KernelPlan plan;
    Measurement found;
};

class ArrayLengths {
public:
    // `trials` are as `draft_plan` numbers them.
    ArrayLengths(const Reading& reading, const Coverage& coverage, std::span<const MeasuredPlan> trials);

    // With those shapes, and a knob for each.
    KernelPlan given_to(KernelPlan plan) const;

private:
    std::map<std::string, std::vector<Formula>> shapes_;
    std::set<std::string> read_;
};

}  // namespace warpchalk::guessing
