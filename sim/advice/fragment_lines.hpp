// The lanes of a `wmma` load or store are dealt their elements by CUDA, and each register counts as a request. So the
// sectors that such a line seems to waste are neither the hardware's, nor the user's to mend.
#pragma once

#include "sim/machine/kernel.hpp"
#include "sim/model/report.hpp"

namespace warpchalk::advice {

bool moves_fragments(const Kernel& kernel, const LaunchReport& report, const SourceLine& line);

}  // namespace warpchalk::advice
