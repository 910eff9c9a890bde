// Memory that nothing has written: an error when a kernel uses it, and a warning when the host copies it back.
// Not modelled: local variables; and managed and pinned memory, which the host writes unseen.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

// It must come after the analyses of the faults that leave memory unwritten, and after that of races.
std::unique_ptr<Analysis> make_uninitialized(const GlobalMemory& memory);

}  // namespace warpchalk
