// For the instructions besides `ld` and `st` that move some bytes for each lane: by a remembered pattern where one
// fits.
#pragma once

#include "sim/isa/memory/transfer.hpp"

namespace warpchalk {

struct LaneMover {
    Transfer transfer;
    Admit admit = nullptr;

    static LaneMover of(Decoder& decoder, const MemoryOperand& address, u32 width);

    // As load_lanes or store_lanes. `registers` hold the address.
    void move(const Op& op, Registers registers, LaneMask lanes, std::byte* values, Execution& execution) const;
};

}  // namespace warpchalk
