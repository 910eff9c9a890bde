// Finds races in shared and global memory by CUDA's ordering rules, whatever order the threads happened to run in.
// docs/races.md has the rules. Not modelled: races between launches, or between a kernel and the host.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

std::unique_ptr<Analysis> make_races(const GlobalMemory& memory);

}  // namespace warpchalk
