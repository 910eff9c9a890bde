// The operands of a `call`, for the family that makes calls and for the functions that the driver supplies.
#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/machine/flow.hpp"

namespace warpchalk {

// A builtin may then give the instruction another OpKind than `compute`. It has counts of its own.
CallSite decode_call_site(Decoder& decoder);

}  // namespace warpchalk
