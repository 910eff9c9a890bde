#pragma once

namespace warpchalk {

class Decoder;

// Decodes an `add`, `sub` or `mad` whose `.cc` has been taken.
void decode_carry_out(Decoder& decoder);

}  // namespace warpchalk
