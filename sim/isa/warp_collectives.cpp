// PTX ISA, operations of a warp: shfl, vote, match, redux, elect, activemask and bar.warp.
// A lane that shuffles from one that takes no part gets 0, where hardware leaves the value undefined.
#include "sim/isa/warp_collectives.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/isa/families.hpp"
#include "sim/isa/lane_copy.hpp"
#include "sim/isa/vector/exchange.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

enum class VoteMode : u8 { all, any, uniform, ballot };
enum class ReduxMode : u8 { add, bit_and, bit_or, bit_xor, min_unsigned, max_unsigned, min_signed, max_signed };

void finish_shuffle(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange, Execution& execution) {
    ShuffleSources found;
    const LaneMask absent = vectorized::shuffle(op, registers, lanes, exchange, found);
    if (absent == 0) return;
    std::array<u8, Exchange::lanes> sources{};
    for (const u32 lane : Lanes{lanes}) sources[lane] = static_cast<u8>(found.lanes[lane]);
    const WarpView view = execution.view(op);
    execution.notify(Observer::faults, [&](Observer& observer) { observer.on_absent_source(view, absent, sources); });
}

void finish_vote(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                 Execution& /*execution*/) {
    const auto mode = static_cast<VoteMode>(op.mode);
    const auto [all, any] =
        vectorized::vote(exchange, lanes, mode == VoteMode::ballot ? registers.cells<u32>(op.slots[0]) : nullptr);
    if (mode != VoteMode::ballot)
        registers.set_predicate(op.slots[0],
                                mode == VoteMode::all   ? all
                                : mode == VoteMode::any ? any
                                                        : all | ~any,
                                lanes);
}

// `mode` is 1 for `.all`.
void finish_match(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                  Execution& /*execution*/) {
    LaneMask unanimous = 0;
    for (LaneMask left = lanes; left != 0;) {
        const LaneMask alike =
            vectorized::lanes_holding(exchange.values.data(), exchange.values[lowest_lane(left)], exchange.present);
        for (const u32 lane : Lanes{alike & lanes}) {
            const LaneMask same = alike & exchange.partners(lane);
            if (same == exchange.partners(lane)) unanimous |= lane_bit(lane);
            registers.cells<u32>(op.slots[0])[lane] =
                op.mode == 0 || has_lane(unanimous, lane) ? static_cast<u32>(same) : 0;
        }
        left &= ~alike;
    }
    registers.set_predicate(op.slots[1], unanimous, lanes);
}

u32 reduce_pair(ReduxMode mode, u32 a, u32 b) {
    switch (mode) {
        case ReduxMode::add:
            return a + b;
        case ReduxMode::bit_and:
            return a & b;
        case ReduxMode::bit_or:
            return a | b;
        case ReduxMode::bit_xor:
            return a ^ b;
        case ReduxMode::min_unsigned:
            return std::min(a, b);
        case ReduxMode::max_unsigned:
            return std::max(a, b);
        case ReduxMode::min_signed:
            return static_cast<s32>(a) < static_cast<s32>(b) ? a : b;
        case ReduxMode::max_signed:
            break;
    }
    return static_cast<s32>(a) > static_cast<s32>(b) ? a : b;
}

// Of the low words of these lanes, of which there is at least one.
template <ReduxMode mode>
u32 reduce_lanes(const Exchange& exchange, LaneMask lanes) {
    auto total = static_cast<u32>(exchange.values[lowest_lane(lanes)]);
    for (const u32 lane : Lanes{lanes & (lanes - 1)})
        total = reduce_pair(mode, total, static_cast<u32>(exchange.values[lane]));
    return total;
}

void finish_redux(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                  Execution& /*execution*/) {
    using enum ReduxMode;
    static constexpr std::array by_mode{
        reduce_lanes<add>,          reduce_lanes<bit_and>,      reduce_lanes<bit_or>,     reduce_lanes<bit_xor>,
        reduce_lanes<min_unsigned>, reduce_lanes<max_unsigned>, reduce_lanes<min_signed>, reduce_lanes<max_signed>};
    u32* const results = registers.cells<u32>(op.slots[0]);
    // With a fixed length, the compiler uses vectors.
    auto named_by_all = static_cast<u32>(lanes);
    for (const u32 mask : exchange.masks) named_by_all &= mask;
    if (named_by_all == first_lanes(Exchange::lanes)) {
        std::fill_n(results, Exchange::lanes, by_mode[op.mode](exchange, lanes));
        return;
    }
    LaneMask reduced = 0;
    u32 total = 0;
    for (const u32 lane : Lanes{lanes}) {
        if (exchange.partners(lane) != reduced) total = by_mode[op.mode](exchange, reduced = exchange.partners(lane));
        results[lane] = total;
    }
}

void finish_elect(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                  Execution& /*execution*/) {
    LaneMask elected = 0;
    for (const u32 lane : Lanes{lanes}) {
        const u32 leader = lowest_lane(exchange.partners(lane));
        registers.cells<u32>(op.slots[0])[lane] = leader;
        elected |= lane_bit(leader);
    }
    registers.set_predicate(op.slots[1], elected, lanes);
}

// Refuses an instruction that is defined only for warps of 32. `intrinsic` is its name in CUDA C++.
void expect_warp_intrinsics(const Decoder& decoder, std::string_view intrinsic) {
    const Machine& machine = decoder.machine();
    if (!machine.runs_warp_intrinsics)
        decoder.refuse(
            fmt::format("warp intrinsics ({}) need warps of 32, and the machine '{}' has warps of {}; use 'h100'",
                        intrinsic, machine.name, machine.warp_size));
}

// `d` or `d|p`
std::pair<Slot, Slot> result_and_predicate(Decoder& decoder) {
    const ptx::Operand& operand = decoder.operand(0);
    const bool pair = operand.kind == ptx::Operand::Kind::pair && operand.elements.size() == 2;
    return {decoder.destination(pair ? operand.elements[0] : operand, ptx::Type::b32),
            pair ? decoder.destination(operand.elements[1], ptx::Type::pred) : decoder.discarded(ptx::Type::pred)};
}

u32 take_collective_mode(Decoder& decoder, std::initializer_list<std::string_view> modes) {
    const std::optional<u32> mode = decoder.take_one_of(modes);
    if (!mode) decoder.refuse("its mode is missing or not modelled");
    return *mode;
}

void decode_shfl(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__shfl_sync and its kin");
    const u32 mode = take_collective_mode(decoder, {"up", "down", "bfly", "idx"});
    decoder.take("b32");
    decoder.expect_operands(5);
    const auto [result, in_range] = result_and_predicate(decoder);
    const auto word = [&](std::size_t index) {
        return decoder.source(decoder.operand(index), ptx::Type::b32, OperandRole::control);
    };
    const auto sources = [](const Op& op, Registers registers, u32 lane) {
        ShuffleSources found;
        vectorized::find_sources(op, registers, found);
        return lane_bit(static_cast<u32>(found.lanes[lane]));
    };
    emit_collective(decoder, {finish_shuffle, sources}, ptx::Type::b32, {result, in_range, word(2), word(3)}).mode =
        mode;
}

void decode_vote(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__ballot_sync, __all_sync and __any_sync");
    const u32 mode = take_collective_mode(decoder, {"all", "any", "uni", "ballot"});
    decoder.take_type();
    decoder.expect_operands(3);
    const ptx::Type type = static_cast<VoteMode>(mode) == VoteMode::ballot ? ptx::Type::b32 : ptx::Type::pred;
    emit_collective(decoder, {finish_vote}, ptx::Type::pred, {decoder.destination(decoder.operand(0), type)}).mode =
        mode;
}

void decode_match(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__match_any_sync and __match_all_sync");
    const u32 mode = take_collective_mode(decoder, {"any", "all"});
    const ptx::Type type = decoder.take_type() == ptx::Type::b64 ? ptx::Type::b64 : ptx::Type::b32;
    decoder.expect_operands(3);
    const auto [result, unanimous] = result_and_predicate(decoder);
    emit_collective(decoder, {finish_match}, type, {result, unanimous}).mode = mode;
}

void decode_redux(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__reduce_add_sync and its kin");
    u32 mode = take_collective_mode(decoder, {"add", "and", "or", "xor", "min", "max"});
    const ptx::Type type = decoder.take_type();
    if (ptx::is_float(type)) decoder.refuse("it is modelled for integers only");
    if (ptx::is_signed(type) && mode >= static_cast<u32>(ReduxMode::min_unsigned)) mode += 2;
    decoder.expect_operands(3);
    emit_collective(decoder, {finish_redux}, ptx::Type::b32, {decoder.destination(decoder.operand(0), ptx::Type::b32)})
        .mode = mode;
}

void decode_elect(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "elect.sync");
    decoder.expect_operands(2);
    const auto [leader, elected] = result_and_predicate(decoder);
    const auto no_lanes = [](const Op&, Registers, u32) { return LaneMask{0}; };
    emit_collective(decoder, {finish_elect, no_lanes}, ptx::Type::b32, {leader, elected});
}

void write_active_mask(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    std::array<u32, Exchange::lanes> masks;
    masks.fill(static_cast<u32>(active));
    copy_lanes(registers.cells<u32>(op.slots[0]), masks.data(), active);
}

void decode_activemask(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__activemask");
    decoder.take("b32");
    decoder.describe(Operation::active_mask);
    decoder.emit(write_active_mask, {decoder.destination(decoder.operand(0), ptx::Type::b32)});
}

}  // namespace

Op& emit_collective(Decoder& decoder, Collective collective, std::optional<ptx::Type> brought,
                    std::initializer_list<Slot> slots) {
    using Brings = Collective::Brings;
    if (!decoder.take("sync")) decoder.refuse("only its .sync form exists since sm_70");
    if (brought) {
        const ptx::Operand& value = decoder.operand(1);
        collective.value = decoder.source(value, *brought, OperandRole::exchanged);
        collective.brings = ptx::size_of(*brought) == 8 ? Brings::cell64 : Brings::cell32;
        if (brought == ptx::Type::pred)
            collective.brings = value.negated ? Brings::negated_predicate : Brings::predicate;
    }
    collective.mask =
        decoder.source(decoder.operand(decoder.operand_count() - 1), ptx::Type::b32, OperandRole::control);
    collective.bring = vectorized::bringing();
    decoder.desc().kind = OpKind::warp_sync;
    Op& op = decoder.emit(arrive_at_collective, slots);
    op.data = decoder.keep(collective);
    return op;
}

ExchangeForm exchange_form(const Op& op) {
    using Kind = ExchangeForm::Kind;
    constexpr std::array shuffles{"__shfl_up_sync", "__shfl_down_sync", "__shfl_xor_sync", "__shfl_sync"};
    constexpr std::array votes{"__all_sync", "__any_sync", "__uni_sync", "__ballot_sync"};
    constexpr std::array reductions{"__reduce_add_sync", "__reduce_and_sync", "__reduce_or_sync",  "__reduce_xor_sync",
                                    "__reduce_min_sync", "__reduce_max_sync", "__reduce_min_sync", "__reduce_max_sync"};
    const Collective::Finish finish = op.data_as<Collective>().finish;
    if (finish == finish_shuffle) return {Kind::shuffle, shuffles[op.mode]};
    if (finish == finish_vote)
        return {static_cast<VoteMode>(op.mode) == VoteMode::ballot ? Kind::ballot : Kind::vote, votes[op.mode]};
    if (finish == finish_match) return {Kind::match, op.mode == 0 ? "__match_any_sync" : "__match_all_sync"};
    return {Kind::reduction, reductions[op.mode]};
}

void decode_warp_barrier(Decoder& decoder) {
    expect_warp_intrinsics(decoder, "__syncwarp");
    decoder.expect_operands(1);
    emit_collective(decoder, {.finish = [](const Op&, Registers, LaneMask, const Exchange&, Execution&) {}}, {}, {});
}

void define_warp_collectives(InstructionSet& isa) {
    isa.add("shfl", decode_shfl);
    isa.add("vote", decode_vote);
    isa.add("match", decode_match);
    isa.add("redux", decode_redux);
    isa.add("elect", decode_elect);
    isa.add("activemask", decode_activemask);
}

}  // namespace warpchalk
