// Arguments that lead to an array without looking like a pointer to it.
#pragma once

#include "sim/analysis/race/kernel_facts.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::race {

// A pointer is unaligned in a packed struct, or has a tag in its top bits; or a number is the distance from one array
// to another, or is too large for an index.
bool are_disguised(const KernelFacts::Pointers& pointers, const KernelFacts& facts, const Launch& launch,
                   const GlobalMemory& memory);

}  // namespace warpchalk::race
