#include "sim/isa/lane_mover.hpp"

#include <cstring>

namespace warpchalk {
namespace {

template <u32 width>
void move_scattered(const AccessPattern& pattern, std::byte* memory, std::byte* values) {
    const bool loads = pattern.access.kind == AccessKind::load;
    for (const u32 lane : Lanes{pattern.access.lanes}) {
        std::byte* const place = memory + pattern.offsets[lane];
        std::memcpy(loads ? values + lane * width : place, loads ? place : values + lane * width, width);
    }
}

}  // namespace

LaneMover LaneMover::of(Decoder& decoder, const MemoryOperand& address, u32 width) {
    const Transfer transfer = make_transfer(decoder, address, width);
    return {transfer, vectorized::admission(transfer)};
}

void LaneMover::move(const Op& op, Registers registers, LaneMask lanes, std::byte* values, Execution& execution) const {
    if (lanes == 0) return;
    const bool loads = transfer.address.kind == AccessKind::load;
    const auto [pattern, memory] =
        admit(op, transfer, registers.cells<void>(transfer.address.slot), lanes, loads ? nullptr : values, execution);
    if (memory == nullptr) {
        const Request request = transfer.address.request(transfer.width, registers, lanes);
        loads ? load_lanes(op, request, {}, values, execution) : store_lanes(op, request, {}, values, execution);
    } else if (pattern->access.dense) {
        std::byte* const first = values + pattern->first_lane * transfer.width;
        std::memcpy(loads ? first : memory, loads ? memory : first, static_cast<std::size_t>(pattern->access.span));
    } else {
        static constexpr std::array by_width{move_scattered<1>, move_scattered<2>, move_scattered<4>, move_scattered<8>,
                                             move_scattered<16>};
        by_width[std::countr_zero(transfer.width)](*pattern, memory, values);
    }
}

}  // namespace warpchalk
