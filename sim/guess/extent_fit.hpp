// Finds the product of sizes that an array's length is, from how far a kernel reached into it in several trials.
#pragma once

#include <span>
#include <vector>

#include "sim/base/types.hpp"
#include "sim/guess/formula.hpp"

namespace warpchalk::guessing {

struct Factor {
    // The earlier explains a length better.
    enum class Kind : u8 { size, derived, launch };

    Formula formula;
    Kind kind = Kind::size;
    std::vector<s64> values;  // By trial.
};

struct Reach {
    std::vector<s64> ends;  // By trial: just past the last element.
    // The first trials, in which no thread is spare. In the rest, an exact length need not hold what is reached.
    std::size_t even_trials = 0;
    // Whether a reach just beyond a product of sizes shows a bug. If not, the array is that much longer.
    bool may_overrun = true;
    // The kernel has so few sizes that a row of one length with the stride of another is a bug.
    bool rows_are_packed = false;
};

struct Extent {
    std::vector<Formula> factors;
    s64 extra = 0;  // Added to their product.
};

Extent fit_extent(std::span<const Factor> factors, const Reach& reach);

}  // namespace warpchalk::guessing
