// A load or store in a loop that the assembler joins with those of the next trips. Only the trip whose bytes come
// first in the wide access counts it.
#pragma once

#include "sim/machine/kernel.hpp"

namespace warpchalk::assembled {

// The access must already be counted with the wide one's width.
void share_among_trips(Kernel& kernel, Pc pc, u32 trips);

// Of any load or store, whose lowest lane has this address.
bool is_counted_at(const Op& op, Address address);

}  // namespace warpchalk::assembled
