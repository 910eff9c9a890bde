// How a finding tells of two operations that nothing orders, and of the wait that is missing.
#pragma once

#include "sim/analysis/order/operation.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::order {

struct OrderEvidence {
    const Conflict& conflict;
    bool related = false;  // Both are of one launch's family.
    const Timelines& timelines;
    const Families& families;
    const GlobalMemory& memory;
    const Sources& sources;
};

// With its lines. Words are slow to find.
Finding bare_finding(const OrderEvidence& evidence);
void add_words(Finding& finding, const OrderEvidence& evidence);

}  // namespace warpchalk::order
