// Why an index left its array. Each cause is a guess that is tested against the threads' indices, the launch's
// shape, its arguments and the source; where none fits, nothing is said.
#pragma once

#include "sim/analysis/faults/refused_access.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk {

// The likely cause and its cure, or nothing.
std::string overrun_advice(const Launch& launch, const RefusedAccess& access, const inspect::Array& array);

}  // namespace warpchalk
