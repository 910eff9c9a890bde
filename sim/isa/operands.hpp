// Decoding steps that the register-to-register families share.
#pragma once

#include <initializer_list>
#include <optional>

#include "sim/decode/decoder.hpp"
#include "sim/isa/vector/handlers.hpp"

namespace warpchalk {

// Takes the next type, and refuses it unless it is one of these.
ptx::Type take_type_among(Decoder& decoder, std::initializer_list<ptx::Type> types);
// .rn, .rz, .rm or .rp
std::optional<Rounding> take_rounding(Decoder& decoder);
// The modifiers of a min or a max of floats: {.ftz}{.NaN}{.xorsign.abs}
vectorized::ModifiedOperation take_extreme(Decoder& decoder, Operation operation);

// Emits an instruction whose operands, the destination first, have these types. Refuses a null handler.
Op& emit_typed(Decoder& decoder, Handler handler, std::initializer_list<ptx::Type> types);
// The same for a destination and `sources` sources of one type.
Op& emit_uniform(Decoder& decoder, Handler handler, ptx::Type type, u32 sources);
// For an instruction that has no effect in the simulator.
void emit_nothing(Decoder& decoder);

// Has `op` clamp its f32 result to [0, 1].
void apply_saturation(Decoder& decoder, Op& op);

}  // namespace warpchalk
