// PTX ISA, mbarrier: init, inval, arrive, arrive_drop, expect_tx, complete_tx, test_wait, try_wait, pending_count.
// A barrier's 64 bits are opaque to programs, and are not laid out as the hardware's. try_wait never suspends.
#include "sim/isa/mbarrier.hpp"

#include <cstring>

#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"
#include "sim/isa/per_lane.hpp"
#include "sim/isa/unseen_access.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {
namespace {

using ptx::Type;

constexpr Semantics signalling{Ordering::release, Scope::block};

// Also the token that an arrival gives.
struct Mbarrier {
    static constexpr u64 count_mask = (1U << 21) - 1;

    u64 pending : 21;
    u64 expected : 21;
    u64 awaited_bytes : 21;  // Modulo 2^21: a copy may end before it is expected.
    u64 phase : 1;

    void advance(u32 arrivals, u32 dropped, s64 more_bytes) {
        awaited_bytes = (awaited_bytes + static_cast<u64>(more_bytes)) & count_mask;
        expected = (expected - dropped) & count_mask;
        pending = (pending - arrivals) & count_mask;
        if (pending != 0 || awaited_bytes != 0) return;
        pending = expected;
        phase ^= 1;
    }
};
static_assert(sizeof(Mbarrier) == sizeof(u64));

struct MbarrierForm {
    MemoryOperand address;
    Semantics semantics;
    bool arrives = false;
    bool drops = false;
    s32 bytes_sign = 0;  // If not 0, the operand is a count of bytes, and not of arrivals.
    bool by_parity = false;
};

void change_barriers(const Op& op, const MbarrierForm& form, Registers registers, LaneMask lanes,
                     FunctionRef<void(u32 lane, Mbarrier& barrier)> change, Execution& execution) {
    const Uncounted uncounted(op, execution);
    const auto update = [&](u32 lane, std::byte* bytes) {
        Mbarrier barrier{};
        std::memcpy(&barrier, bytes, sizeof barrier);
        change(lane, barrier);
        std::memcpy(bytes, &barrier, sizeof barrier);
    };
    update_lanes(op, form.address.request(sizeof(Mbarrier), registers, lanes), form.semantics, update, execution);
}

void initialise_barriers(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Uncounted uncounted(op, execution);
    std::array<Mbarrier, max_lanes> barriers{};
    for (const u32 lane : Lanes{active})
        barriers[lane].pending = barriers[lane].expected =
            read_lane<u32>(registers, op.slots[1], lane) & Mbarrier::count_mask;
    store_lanes(op, op.data_as<MbarrierForm>().address.request(sizeof(Mbarrier), registers, active), {},
                std::as_bytes(std::span{barriers}).data(), execution);
}

void arrive_at_barriers(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& form = op.data_as<MbarrierForm>();
    const auto arrive = [&](u32 lane, Mbarrier& barrier) {
        const auto count = read_lane<u32>(registers, op.slots[1], lane);
        const u32 arrivals = !form.arrives ? 0 : form.bytes_sign != 0 ? 1 : count;
        if (form.arrives) write_lane(registers, op.slots[0], lane, std::bit_cast<u64>(barrier));
        barrier.advance(arrivals, form.drops ? arrivals : 0, s64{form.bytes_sign} * count);
    };
    change_barriers(op, form, registers, active, arrive, execution);
}

// A lane whose address was refused goes on, so that the run can end.
void test_barriers(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& form = op.data_as<MbarrierForm>();
    const Uncounted uncounted(op, execution);
    const Request request = form.address.request(sizeof(Mbarrier), registers, active);
    std::array<Mbarrier, max_lanes> barriers{};
    const LaneMask served =
        load_lanes(op, request, form.semantics, std::as_writable_bytes(std::span{barriers}).data(), execution);
    LaneMask waiting = 0;
    for (const u32 lane : Lanes{served}) {
        const u64 phase = form.by_parity ? read_lane<u32>(registers, op.slots[1], lane) & 1
                                         : std::bit_cast<Mbarrier>(read_lane<u64>(registers, op.slots[1], lane)).phase;
        if (barriers[lane].phase == phase) waiting |= lane_bit(lane);
    }
    registers.set_predicate(op.slots[0], ~waiting, active);
    if (waiting == 0) return;
    const u32 lane = lowest_lane(waiting);
    execution.note_poll(
        Digest{}.add(op.pc).add(waiting).add(request.addresses[lane]).add(std::bit_cast<u64>(barriers[lane])).value());
}

u32 pending_count(u64 token) {
    return std::bit_cast<Mbarrier>(token).pending;
}

MbarrierForm take_mbarrier(Decoder& decoder, std::size_t address, AccessKind kind, Ordering otherwise) {
    decoder.describe(Operation::opaque);
    decoder.desc().semantics = {take_semantics(decoder, otherwise).ordering, Scope::block};
    return {decode_memory_operand(decoder, address, kind, take_space(decoder)), decoder.desc().semantics};
}

// mbarrier.arrive{_drop}{.expect_tx,.noComplete}.b64 token, [barrier]{, count}
void decode_mbarrier_arrival(Decoder& decoder, bool drops) {
    MbarrierForm form = take_mbarrier(decoder, 1, AccessKind::atomic, Ordering::release);
    form.arrives = true;
    form.drops = drops;
    form.bytes_sign = decoder.take("expect_tx") ? 1 : 0;
    decoder.take("noComplete");
    const Slot count =
        decoder.operand_count() > 2 ? decoder.source(decoder.operand(2), Type::u32) : decoder.constant(1, Type::u32);
    decoder.emit(arrive_at_barriers, {decoder.destination(decoder.operand(0), Type::b64), count}).data =
        decoder.keep(form);
}

// mbarrier.{test_wait,try_wait}{.parity}.b64 done, [barrier], phase{, time}
void decode_mbarrier_wait(Decoder& decoder) {
    MbarrierForm form = take_mbarrier(decoder, 1, AccessKind::load, Ordering::acquire);
    form.by_parity = decoder.take("parity");
    const Slot phase = decoder.source(decoder.operand(2), form.by_parity ? Type::u32 : Type::b64);
    decoder.emit(test_barriers, {decoder.destination(decoder.operand(0), Type::pred), phase}).data = decoder.keep(form);
}

// mbarrier.{init,expect_tx,complete_tx}.b64 [barrier], count
void decode_mbarrier_count(Decoder& decoder, Handler handler, AccessKind kind, s32 bytes_sign) {
    MbarrierForm form = take_mbarrier(decoder, 0, kind, Ordering::relaxed);
    form.bytes_sign = bytes_sign;
    decoder.emit(handler, {0, decoder.source(decoder.operand(1), Type::u32)}).data = decoder.keep(form);
}

void decode_mbarrier(Decoder& decoder) {
    decoder.take("b64");
    if (const auto drops = decoder.take_one_of({"arrive", "arrive_drop"}))
        return decode_mbarrier_arrival(decoder, *drops == 1);
    if (decoder.take_one_of({"test_wait", "try_wait"})) return decode_mbarrier_wait(decoder);
    if (decoder.take("init")) return decode_mbarrier_count(decoder, initialise_barriers, AccessKind::store, 0);
    if (const auto completes = decoder.take_one_of({"expect_tx", "complete_tx"}))
        return decode_mbarrier_count(decoder, arrive_at_barriers, AccessKind::atomic, *completes == 1 ? -1 : 1);
    if (decoder.take("pending_count")) emit_typed(decoder, per_lane<pending_count>, {Type::u32, Type::b64});
    if (decoder.take("inval")) {
        take_space(decoder);
        emit_nothing(decoder);
    }
}

}  // namespace

MemoryOperand decode_signalled_mbarrier(Decoder& decoder, std::size_t index, Space space) {
    decoder.desc().semantics = signalling;
    return decode_memory_operand(decoder, index, AccessKind::atomic, space);
}

void signal_mbarrier(const Op& op, const MemoryOperand& barrier, Registers registers, LaneMask lanes, u32 arrivals,
                     u32 bytes, Execution& execution) {
    const auto signal = [&](u32 /*lane*/, Mbarrier& state) { state.advance(arrivals, 0, -s64{bytes}); };
    change_barriers(op, {barrier, signalling}, registers, lanes, signal, execution);
}

bool mbarrier_phase(u64 bits) {
    return std::bit_cast<Mbarrier>(bits).phase != 0;
}

void define_mbarrier(InstructionSet& isa) {
    isa.add("mbarrier", decode_mbarrier);
}

}  // namespace warpchalk
