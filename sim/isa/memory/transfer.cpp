#include "sim/isa/memory/transfer.hpp"

#include <cstring>

#include "sim/machine/regions.hpp"

namespace warpchalk {
namespace {

template <class Element, class Cell>
void unpack_element(Cell* cells, LaneMask lanes, const std::byte* values, u32 stride) {
    for (const u32 lane : Lanes{lanes}) {
        Element element;
        std::memcpy(&element, values + lane * stride, sizeof element);
        cells[lane] = static_cast<Cell>(static_cast<std::conditional_t<std::is_signed_v<Element>, s64, u64>>(element));
    }
}

template <class Element, class Cell>
void pack_element(const Cell* cells, LaneMask lanes, std::byte* values, u32 stride) {
    for (const u32 lane : Lanes{lanes}) {
        const auto element = static_cast<Element>(cells[lane]);
        std::memcpy(values + lane * stride, &element, sizeof element);
    }
}

// Calls `visit` with an unsigned integer of that size, and the slot's cells.
template <class Visit>
void with_element_and_cells(u32 element_bytes, SizedSlot slot, Registers registers, const Visit& visit) {
    const auto with_cells = [&](auto element) {
        if (slot.wide) return visit(element, registers.cells<u64>(slot.slot));
        return visit(element, registers.cells<u32>(slot.slot));
    };
    if (element_bytes == 1) return with_cells(u8{});
    if (element_bytes == 2) return with_cells(u16{});
    if (element_bytes == 4) return with_cells(u32{});
    return with_cells(u64{});
}

Request request_of(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    Request request = transfer.address.request(transfer.width, registers, active);
    for (const u32 lane : Lanes{active})
        request.addresses[lane] = widened(execution, op, transfer.space, request.addresses[lane]);
    return request;
}

}  // namespace

void TransferCells::pack(Registers registers, LaneMask lanes, std::byte* values) const {
    for (u32 i = 0; i < count; ++i)
        with_element_and_cells(element_bytes, slots[i], registers, [&]<class Element>(Element, const auto* cells) {
            pack_element<Element>(cells, lanes, values + i * element_bytes, width());
        });
}

void TransferCells::unpack(Registers registers, LaneMask lanes, const std::byte* values) const {
    for (u32 i = 0; i < count; ++i)
        with_element_and_cells(element_bytes, slots[i], registers, [&]<class Element>(Element, auto* cells) {
            if (sign_extends)
                return unpack_element<std::make_signed_t<Element>>(cells, lanes, values + i * element_bytes, width());
            return unpack_element<Element>(cells, lanes, values + i * element_bytes, width());
        });
}

Transfer make_transfer(Decoder& decoder, const MemoryOperand& address, u32 width, Semantics semantics) {
    return {.address = address,
            .width = width,
            .counted_width = width,
            .site = decoder.builder().kernel().access_sites++,
            .counter = decoder.builder().counter(),
            .semantics = semantics};
}

void load_lane_by_lane(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    LaneValues values;
    load_lanes(op, request_of(op, registers, active, execution), transfer.semantics, values.data(), execution,
               transfer.counted_width);
    transfer.cells.unpack(registers, active, values.data());
}

void store_lane_by_lane(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    LaneValues values;
    transfer.cells.pack(registers, active, values.data());
    store_lanes(op, request_of(op, registers, active, execution), transfer.semantics, values.data(), execution,
                transfer.counted_width);
}

}  // namespace warpchalk
