// What the families that touch memory share: the address operand, and the modifiers for space, order and scope.
#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

// `[a + offset]`, made generic.
struct MemoryOperand {
    Slot slot = 0;
    bool wide = false;
    AccessKind kind = AccessKind::load;
    u64 offset = 0;
    u64 mask = ~u64{0};  // A shared address has 32 bits.
    Address window = 0;

    Address address_from(u64 cell) const { return window + ((cell + offset) & mask); }
    Address address(Registers registers, u32 lane) const {
        return address_from(wide ? registers.cells<u64>(slot)[lane] : registers.cells<u32>(slot)[lane]);
    }
    Request request(u32 width, Registers registers, LaneMask lanes) const {
        Request request{.kind = kind, .width = width, .lanes = lanes};
        for (const u32 lane : Lanes{lanes}) request.addresses[lane] = address(registers, lane);
        return request;
    }
};

// The first space that the instruction names; generic if there is none.
Space take_space(Decoder& decoder);
Semantics take_semantics(Decoder& decoder, Ordering otherwise);
// Hints that mean nothing without caches. True if one of them adds an operand.
bool take_cache_hints(Decoder& decoder);

// Describes the instruction as an access of this kind at operand `index`, and gives it counts of its own.
MemoryOperand decode_memory_operand(Decoder& decoder, std::size_t index, AccessKind kind, Space space);

}  // namespace warpchalk
