// Words an access that is near no array, by finding the parameter or the field that held its pointer.
#pragma once

#include "sim/analysis/faults/refused_access.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk {

bool is_near_null(Address address);
// A host's addresses change from run to run, so none is printed.
FaultWords stray_pointer_words(const Launch& launch, const RefusedAccess& access, const GlobalMemory& memory);

}  // namespace warpchalk
