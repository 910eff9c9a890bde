// How the branches that were made of one condition come to count as one.
#pragma once

#include <optional>

#include "sim/machine/op.hpp"

namespace warpchalk {

// A conditional `bra`'s part in a condition that has two outcomes.
struct ConditionPart {
    u32 condition = 0;  // Tells it from the function's others.
    u32 counter = 0;
    bool begins = false;  // Each evaluation of the condition passes one such branch.
    // The outcome, 0 or 1, of lanes that jump and of those that do not. Empty if they go on to another part.
    std::optional<u32> if_taken;
    std::optional<u32> if_not_taken;
};

void count_as_part(Op& branch, const ConditionPart& part);
void leave_uncounted(Op& branch);

}  // namespace warpchalk
