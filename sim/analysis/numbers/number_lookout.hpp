// The signs of a bad number that the optimised launch gives at little cost: an integer divisor of zero, and an
// infinity or a NaN that is stored to global memory or printed. Whether it was meant, only a replay can tell.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "sim/analysis/common/lookout.hpp"
#include "sim/analysis/numbers/number_bits.hpp"
#include "sim/analysis/numbers/number_facts.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::numbers {

// An instruction, and what it stored. For a zero divisor the class is `finite`.
using Sign = std::tuple<Pc, ptx::Type, FloatClass>;
// How many of a kernel's launches have given each. A sign that keeps coming is looked into ever more rarely.
using SignCounts = std::map<Sign, u64>;

// Null if the kernel can give no sign.
std::unique_ptr<Lookout> post_number_lookout(const Launch& launch, const GlobalMemory& memory, const NumberFacts& facts,
                                             SignCounts& counts);

}  // namespace warpchalk::numbers
