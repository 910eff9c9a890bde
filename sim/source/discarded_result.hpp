// Whether the host's code throws a call's result away.
#pragma once

#include "sim/source/host_code.hpp"

namespace warpchalk::inspect {

// The function's name as the user wrote it, or "<<<" for a launch, if the call is a statement by itself once macros
// are expanded; or is returned to a caller whose call is. Else empty, as it is for a call within a library.
std::string discarded_call(const Sources& sources, const WrittenCall& call);

}  // namespace warpchalk::inspect
