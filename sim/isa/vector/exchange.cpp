#include "sim/isa/vector/exchange.hpp"

#include "sim/isa/vector/targets.hpp"

#include <hwy/foreach_target.h>

#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

HWY_INLINE LaneMask lanes_named(const Exchange& exchange, LaneMask lanes, u32 first_mask) {
    const TagOf<u32> d;
    LaneMask differing = 0;
    WARPCHALK_UNROLL_CELLS
    for (std::size_t cell = 0; cell < Exchange::lanes; cell += hn::MaxLanes(d))
        differing |= hn::BitsFromMask(d, hn::Ne(hn::Load(d, &exchange.masks[cell]), hn::Set(d, first_mask))) << cell;
    LaneMask named = first_mask;
    for (const u32 lane : Lanes{differing & lanes}) named |= exchange.masks[lane];
    return named;
}

HWY_FLATTEN LaneMask bring_lanes(const Collective& collective, Registers registers, LaneMask lanes,
                                 Exchange& exchange) {
    using Brings = Collective::Brings;
    const bool is_first = std::exchange(exchange.present, exchange.present | lanes) == 0;
    const auto add = [&](auto d, auto* cells, const auto& value) HWY_ATTR {
        WARPCHALK_UNROLL_CELLS
        for (std::size_t cell = 0; cell < Exchange::lanes; cell += hn::MaxLanes(d)) {
            const auto own = hn::IfThenElseZero(vector_mask(d, static_cast<u32>(lanes), cell), value(cell));
            hn::Store(is_first ? own : hn::Or(own, hn::Load(d, cells + cell)), d, cells + cell);
        }
    };
    const u32* const masks = registers.cells<u32>(collective.mask);
    add(TagOf<u32>{}, exchange.masks.data(), [&](std::size_t cell) HWY_ATTR { return read_cells<u32>(masks + cell); });

    const TagOf<u64> d;
    const Brings brings = collective.brings;
    const Slot slot = collective.value;
    LaneMask ayes = 0;
    if (brings == Brings::predicate) ayes = registers.predicate(slot);
    if (brings == Brings::negated_predicate) ayes = ~registers.predicate(slot);
    add(d, exchange.values.data(), [&](std::size_t cell) HWY_ATTR {
        if (brings == Brings::cell32) return hn::PromoteTo(d, read_cells<u32, 8>(registers.cells<u32>(slot) + cell));
        if (brings == Brings::cell64) return read_cells<u64>(registers.cells<u64>(slot) + cell);
        return hn::IfThenElseZero(vector_mask(d, static_cast<u32>(ayes), cell), hn::Set(d, 1));
    });
    return lanes_named(exchange, lanes, masks[lowest_lane(lanes)]);
}

LaneMask find_holders(const u64* cells, u64 value, LaneMask among) {
    const TagOf<u64> d;
    const std::size_t count = among >> group_cells != 0 ? max_lanes : group_cells;
    LaneMask found = 0;
    for (std::size_t cell = 0; cell < count; cell += hn::MaxLanes(d))
        found |= hn::BitsFromMask(d, hn::Eq(hn::Load(d, cells + cell), hn::Set(d, value))) << cell;
    return found & among;
}

// As Exchange::partners.
HWY_INLINE auto partners_at(const Exchange& exchange, std::size_t cell) {
    const auto present = hn::Set(TagOf<u32>{}, static_cast<u32>(exchange.present));
    return hn::OrAnd(read_cells<u32>(&bit_of_cell<u32>[cell]), read_cells<u32>(&exchange.masks[cell]), present);
}

void find_shuffle_sources(const Op& op, Registers registers, ShuffleSources& sources) {
    const TagOf<s32> d;
    const auto mode = static_cast<ShuffleMode>(op.mode);
    const auto lane_bits = hn::Set(d, 31);
    LaneMask outside = 0;
    WARPCHALK_UNROLL_CELLS
    for (std::size_t cell = 0; cell < Exchange::lanes; cell += hn::MaxLanes(d)) {
        const auto self = hn::Iota(d, cell);
        const auto step = hn::And(read_cells<s32>(registers.cells<s32>(op.slots[2]) + cell), lane_bits);
        const auto limits = read_cells<s32>(registers.cells<s32>(op.slots[3]) + cell);
        const auto segment = hn::ShiftRight<8>(limits);
        const auto bound = hn::BitwiseIfThenElse(segment, self, hn::And(limits, lane_bits));
        auto source = hn::BitwiseIfThenElse(segment, self, step);
        if (mode == ShuffleMode::up) source = self - step;
        if (mode == ShuffleMode::down) source = self + step;
        if (mode == ShuffleMode::butterfly) source = hn::Xor(self, step);
        const auto is_outside = mode == ShuffleMode::up ? hn::Lt(source, bound) : hn::Gt(source, bound);
        hn::Store(hn::IfThenElse(is_outside, self, source), d, &sources.lanes[cell]);
        outside |= hn::BitsFromMask(d, is_outside) << cell;
    }
    sources.in_range = ~outside;
}

HWY_FLATTEN LaneMask shuffle_lanes(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                                   ShuffleSources& sources) {
    const TagOf<s32> d;
    const TagOf<u32> du;
    find_shuffle_sources(op, registers, sources);
    alignas(64) std::array<s32, Exchange::lanes> words;
    LaneMask absent = 0;
    WARPCHALK_UNROLL_CELLS
    for (std::size_t cell = 0; cell < Exchange::lanes; cell += hn::MaxLanes(d)) {
        const auto* pairs = reinterpret_cast<const s32*>(&exchange.values[cell]);
        hn::Store(hn::ConcatEven(d, hn::Load(d, pairs + hn::MaxLanes(d)), hn::Load(d, pairs)), d, &words[cell]);
        const auto others = hn::Not(partners_at(exchange, cell));
        const auto source = hn::BitCast(du, hn::Load(d, &sources.lanes[cell]));
        absent |= hn::BitsFromMask(du, hn::TestBit(hn::Shr(others, source), hn::Set(du, 1))) << cell;
    }
    store_in_turn(d, registers.cells<s32>(op.slots[0]), lanes, [&](std::size_t cell) HWY_ATTR {
        return look_up<Exchange::lanes>(words.data(), hn::Load(d, &sources.lanes[cell]));
    });
    registers.set_predicate(op.slots[1], sources.in_range, lanes);
    return absent & lanes;
}

HWY_FLATTEN Votes count_votes(const Exchange& exchange, LaneMask lanes, u32* ballots) {
    const TagOf<u32> d;
    const auto ayes = hn::Set(d, static_cast<u32>(find_holders(exchange.values.data(), 1, exchange.present)));
    const auto ballot = [&](std::size_t cell) HWY_ATTR { return hn::And(ayes, partners_at(exchange, cell)); };
    Votes votes;
    if (ballots != nullptr) store_in_turn(d, ballots, lanes, ballot);
    for (std::size_t cell = 0; cell < Exchange::lanes; cell += hn::MaxLanes(d)) {
        votes.all |= hn::BitsFromMask(d, hn::Eq(ballot(cell), partners_at(exchange, cell))) << cell;
        votes.any |= hn::BitsFromMask(d, hn::Ne(ballot(cell), hn::Zero(d))) << cell;
    }
    return votes;
}

decltype(Collective::bring) bring_function() {
    return bring_lanes;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(bring_function);
HWY_EXPORT(find_holders);
HWY_EXPORT(find_shuffle_sources);
HWY_EXPORT(shuffle_lanes);
HWY_EXPORT(count_votes);

decltype(Collective::bring) vectorized::bringing() {
    return HWY_DYNAMIC_DISPATCH(bring_function)();
}

LaneMask vectorized::lanes_holding(const u64* cells, u64 value, LaneMask among) {
    return HWY_DYNAMIC_DISPATCH(find_holders)(cells, value, among);
}

void vectorized::find_sources(const Op& op, Registers registers, ShuffleSources& sources) {
    HWY_DYNAMIC_DISPATCH(find_shuffle_sources)(op, registers, sources);
}

LaneMask vectorized::shuffle(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange,
                             ShuffleSources& sources) {
    return HWY_DYNAMIC_DISPATCH(shuffle_lanes)(op, registers, lanes, exchange, sources);
}

Votes vectorized::vote(const Exchange& exchange, LaneMask lanes, u32* ballots) {
    return HWY_DYNAMIC_DISPATCH(count_votes)(exchange, lanes, ballots);
}

}  // namespace warpchalk
#endif
