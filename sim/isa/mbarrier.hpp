#pragma once

#include "sim/isa/memory/memory_operand.hpp"

namespace warpchalk {

MemoryOperand decode_signalled_mbarrier(Decoder& decoder, std::size_t index, Space space);
// Tells the barrier that an asynchronous copy by each of `lanes` has ended: it makes `arrivals` arrivals, and has
// brought `bytes` of those that were expected.
void signal_mbarrier(const Op& op, const MemoryOperand& barrier, Registers registers, LaneMask lanes, u32 arrivals,
                     u32 bytes, Execution& execution);
// Of a barrier that holds these bits. It changes once all that was expected has come.
bool mbarrier_phase(u64 bits);

}  // namespace warpchalk
