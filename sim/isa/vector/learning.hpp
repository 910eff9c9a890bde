// Works out a pattern of addresses, and its cost, quickly enough for those that never come again.
// It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_LEARNING_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_LEARNING_HPP
#undef WARPCHALK_LEARNING_HPP
#else
#define WARPCHALK_LEARNING_HPP
#endif

#include <limits>

#include "sim/isa/vector/lane_bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

template <class D>
HWY_INLINE hn::Mask<D> lanes_at(D d, LaneMask lanes, u32 cell) {
    return vector_mask(d, static_cast<u32>(lanes >> (cell / group_cells * group_cells)), cell % group_cells);
}

// False unless the offsets are small and aligned.
template <class Cell>
HWY_INLINE bool learn_offsets(AccessPattern& pattern, const Cell* cells, u32 cell_count) {
    const TagOf<Cell, 8> d;
    const TagOf<s32, 8> narrow;
    const TagOf<s64> wide;
    const auto first = hn::Set(d, cells[pattern.first_lane]);
    auto all_bits = hn::Zero(wide);
    for (u32 cell = 0; cell < cell_count; cell += hn::MaxLanes(d)) {
        const auto difference =
            hn::IfThenElseZero(lanes_at(d, pattern.access.lanes, cell), hn::Sub(hn::LoadU(d, cells + cell), first));
        auto offsets = hn::Zero(wide);
        if constexpr (sizeof(Cell) == sizeof(u64)) {
            offsets = hn::BitCast(wide, difference);
            hn::Store(hn::BitCast(narrow, hn::TruncateTo(TagOf<u32, 8>{}, difference)), narrow,
                      &pattern.narrow_offsets[cell]);
        } else {
            offsets = hn::PromoteTo(wide, hn::BitCast(narrow, difference));
            hn::Store(hn::BitCast(narrow, difference), narrow, &pattern.narrow_offsets[cell]);
        }
        hn::Store(offsets, wide, &pattern.offsets[cell]);
        all_bits = hn::Or(all_bits, hn::Add(offsets, hn::Set(wide, s64{1} << 30)));
    }
    const s64 forbidden = -(s64{1} << 31) | (pattern.access.width - 1);
    return hn::AllTrue(wide, hn::Eq(hn::And(all_bits, hn::Set(wide, forbidden)), hn::Zero(wide)));
}

HWY_INLINE void learn_windows(AccessPattern& pattern, u32 cell_count) {
    using Limits = std::numeric_limits<s32>;
    const TagOf<s32> d;
    WarpAccess& access = pattern.access;
    s32 lowest = 0;
    s32 highest = 0;
    for (u32 cell = 0; cell < cell_count; cell += word_lanes) {
        const auto chosen = lanes_at(d, access.lanes, cell);
        const auto offsets = hn::Load(d, &pattern.narrow_offsets[cell]);
        const s32 low = hn::ReduceMin(d, hn::IfThenElse(chosen, offsets, hn::Set(d, Limits::max())));
        const s32 high = hn::ReduceMax(d, hn::IfThenElse(chosen, offsets, hn::Set(d, Limits::min())));
        hn::Store(hn::IfThenElseZero(chosen, hn::ShiftRight<2>(hn::Sub(offsets, hn::Set(d, low)))), d,
                  &pattern.words_in_window[cell]);
        AccessPattern::Window& window = pattern.windows[cell / word_lanes];
        window = {};
        if (low > high) continue;
        const u32 words = static_cast<u32>(high - low) / 4 + 1;
        window = {low, words > word_lanes ? 0 : words};
        lowest = std::min(lowest, low);
        highest = std::max(highest, high);
    }
    access.lowest = lowest;
    access.span = u64{static_cast<u32>(highest - lowest)} + access.width;
}

HWY_INLINE bool is_rising(const AccessPattern& pattern) {
    s32 before = -1;
    for (const u32 lane : Lanes{pattern.access.lanes}) {
        if (pattern.narrow_offsets[lane] <= before) return false;
        before = pattern.narrow_offsets[lane];
    }
    return true;
}

// It says of the addresses what `describe_addresses` does. The pattern stays aimed at its array.
template <class Cell>
void learn_pattern(AccessPattern& pattern, const Transfer& transfer, const Cell* cells, u32 cell_count,
                   LaneMask active) {
    WarpAccess& access = pattern.access;
    access.kind = transfer.address.kind;
    access.semantics = transfer.semantics;
    access.width = transfer.width;
    access.lanes = active;
    access.offsets = pattern.offsets.data();
    pattern.first_lane = lowest_lane(active);
    pattern.costed.reset();
    pattern.regular = learn_offsets(pattern, cells, cell_count);
    if (!pattern.regular) {
        pattern.uniform = false;
        pattern.room = 0;
        return;
    }
    learn_windows(pattern, cell_count);
    const u32 count = lane_count(active);
    access.distinct = access.lowest == 0 && is_rising(pattern);
    access.dense = access.distinct && access.span == u64{count} * access.width &&
                   active >> pattern.first_lane == first_lanes(count);
    pattern.uniform = access.span == access.width;
    if (pattern.room != 0) pattern.room = access.span <= access.region.size ? access.region.size - access.span + 1 : 0;
}

// The lanes of a group, as places in the lines that they touch. An inactive lane stands with the first.
class LanePlaces {
public:
    LanePlaces(const AccessPattern& pattern, Address first, u32 line_bytes) {
        const auto start = static_cast<s32>((first + static_cast<u64>(pattern.access.lowest)) & (line_bytes - 1)) -
                           static_cast<s32>(pattern.access.lowest);
        const TagOf<s32> d;
        for (u32 cell = 0; cell < group_cells; cell += word_lanes)
            hn::Store(hn::Add(hn::Load(d, &pattern.narrow_offsets[cell]), hn::Set(d, start)), d, &places_[cell]);
        // Two places share a unit when they differ only below its size, so the least difference tells for all sizes.
        const WordTag du;
        const auto* const places = reinterpret_cast<const u32*>(places_.data());
        WARPCHALK_UNROLL_CELLS
        for (u32 cell = 0; cell < group_cells; cell += word_lanes) {
            const auto own = hn::Load(du, places + cell);
            const auto difference = [&](u32 lane) HWY_ATTR {
                const auto bits = hn::Xor(own, hn::Set(du, places[lane]));
                return lane < cell ? bits : hn::Or(bits, hn::Load(du, far_unless_after[lane - cell].data()));
            };
            auto least = hn::Set(du, far_away);
            HWY_UNROLL(8)
            for (u32 lane = 0; lane < cell + word_lanes; lane += 4)
                least = hn::Min(least, hn::Min(hn::Min(difference(lane), difference(lane + 1)),
                                               hn::Min(difference(lane + 2), difference(lane + 3))));
            hn::Store(least, du, &differences_[cell]);
        }
    }

    // The most of these lanes whose words lie in one bank.
    u32 deepest_bank(LaneMask lanes) const {
        constexpr int bank_bits = std::countr_zero(group_cells);
        const WordTag d;
        const auto has_bit = [&](u32 cell, int bit) HWY_ATTR {
            return hn::TestBit(hn::Load(d, reinterpret_cast<const u32*>(&places_[cell])),
                               hn::Set(d, Machine::bank_bytes << bit));
        };
        std::array<u32, bank_bits> with_bit{};
        HWY_UNROLL(5)
        for (int bit = 0; bit < bank_bits; ++bit)
            for (u32 cell = 0; cell < group_cells; cell += word_lanes)
                with_bit[bit] |= static_cast<u32>(hn::BitsFromMask(d, has_bit(cell, bit)) << cell);
        auto deepest = hn::Zero(d);
        for (u32 cell = 0; cell < group_cells; cell += word_lanes) {
            auto alike = hn::Set(d, static_cast<u32>(lanes));
            HWY_UNROLL(5)
            for (int bit = 0; bit < bank_bits; ++bit)
                alike = hn::AndNot(hn::Xor(hn::Set(d, with_bit[bit]), hn::VecFromMask(d, has_bit(cell, bit))), alike);
            deepest = hn::Max(deepest, hn::PopulationCount(alike));
        }
        return hn::ReduceMax(d, deepest);
    }

    // The first lane to come to each unit of this size.
    LaneMask openers(u32 unit_bytes) const {
        const WordTag d;
        LaneMask lanes = 0;
        for (u32 cell = 0; cell < group_cells; cell += word_lanes)
            lanes |= hn::BitsFromMask(d, hn::Ge(hn::Load(d, &differences_[cell]), hn::Set(d, unit_bytes))) << cell;
        return lanes;
    }

private:
    static constexpr u32 far_away = u32{1} << 31;
    // By lane of a vector: what keeps it from being compared with itself and with those before it.
    alignas(64) static constexpr auto far_unless_after = [] {
        std::array<std::array<u32, word_lanes>, word_lanes> rows{};
        for (u32 lane = 0; lane < word_lanes; ++lane)
            for (u32 other = 0; other <= lane; ++other) rows[lane][other] = far_away;
        return rows;
    }();

    alignas(64) std::array<s32, group_cells> places_;
    alignas(64) std::array<u32, group_cells> differences_;
};

// As `global_cost` and `shared_cost` give it. Empty for the cases that are left to them.
inline std::optional<AccessCost> quick_cost(const AccessPattern& pattern, Address first, u32 width,
                                            const Machine& machine) {
    const WarpAccess& access = pattern.access;
    const Space space = access.region.space;
    const bool in_one_group = width <= Machine::bank_bytes && machine.banks == group_cells;
    if (access.lanes >> group_cells != 0 || access.span > u64{1} << 30 ||
        (space != Space::global && !(space == Space::shared && in_one_group)))
        return std::nullopt;
    if (space == Space::shared) {
        const LanePlaces places(pattern, first, Machine::bank_bytes);
        return AccessCost{.transactions = static_cast<u16>(places.deepest_bank(places.openers(Machine::bank_bytes))),
                          .ideal = 1};
    }
    const LanePlaces places(pattern, first, machine.line_bytes);
    const auto units = [](u32 bytes, u32 unit) {
        return static_cast<u16>((bytes + unit - 1) >> std::countr_zero(unit));
    };
    const u32 bytes = lane_count(places.openers(1)) * width;
    return AccessCost{.transactions = static_cast<u16>(lane_count(places.openers(machine.sector_bytes)) *
                                                       units(width, machine.sector_bytes)),
                      .ideal = units(bytes, machine.sector_bytes),
                      .lines = static_cast<u16>(lane_count(places.openers(machine.line_bytes))),
                      .ideal_lines = units(bytes, machine.line_bytes),
                      .bytes = bytes};
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
