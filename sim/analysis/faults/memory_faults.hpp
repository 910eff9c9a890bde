// Words the accesses that the memory refused: out of bounds, misaligned, freed, or at a host address.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_memory_faults(const GlobalMemory& memory);

}  // namespace warpchalk
