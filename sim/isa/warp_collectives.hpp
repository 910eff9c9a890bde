#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {

// `bar.warp.sync`, whose opcode belongs to the barriers.
void decode_warp_barrier(Decoder& decoder);

// For a `.sync` instruction whose last operand is the mask. Each lane brings operand 1, if that is given a type.
Op& emit_collective(Decoder& decoder, Collective collective, std::optional<ptx::Type> brought,
                    std::initializer_list<Slot> slots);

// An instruction at which lanes bring values to one another.
struct ExchangeForm {
    enum class Kind : u8 { shuffle, vote, ballot, match, reduction };

    Kind kind = Kind::shuffle;
    std::string_view intrinsic;  // "__shfl_down_sync"
};

ExchangeForm exchange_form(const Op& op);

}  // namespace warpchalk
