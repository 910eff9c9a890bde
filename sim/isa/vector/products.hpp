// A tensor core's products, as vector code that works on the fragments as they lie. sim/isa/tensor_core.cpp defines
// them.
#pragma once

#include <vector>

#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk::vectorized {

struct FragmentCells {
    ptx::Type type = ptx::Type::f16;
    std::vector<Slot> slots;  // Without those that repeat.
};

// Four neighbouring lanes share a line of the result, and each holds pairs of its elements. The factor `own` has the
// same lines, so those four lanes hold all that they need of it. Each pair needs two lines of the factor `other`.
struct ProductPlan {
    // An element of each factor. Over four neighbouring lanes, they give four terms of a sum.
    struct Step {
        u32 own;
        u32 other;
    };

    FragmentCells own;
    FragmentCells other;
    FragmentCells addend;
    FragmentCells result;
    std::vector<std::vector<Step>> pairs;  // For each pair of the result, in the order of k.
    bool saturates = false;
};

// False, with nothing written, if a float is not finite, or a sum's terms are all very small or some very large.
bool multiply(const ProductPlan& plan, Registers registers);

}  // namespace warpchalk::vectorized
