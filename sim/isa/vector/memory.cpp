// Vector code for loads and stores whose address pattern is remembered.
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/isa/vector/memory.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/lane_bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

template <class Cell>
HWY_INLINE bool has_offsets(const Cell* cells, LaneMask active, u32 first_lane, const AccessPattern& pattern) {
    const TagOf<Cell> d;
    const auto* offsets = sizeof(Cell) == sizeof(u64) ? reinterpret_cast<const Cell*>(pattern.offsets.data())
                                                      : reinterpret_cast<const Cell*>(pattern.narrow_offsets.data());
    const auto first = hn::Set(d, cells[first_lane]);
    if (HWY_MAX_BYTES > 16 && HWY_LIKELY(active == first_lanes(group_cells))) {
        auto differences = hn::Zero(d);
        WARPCHALK_UNROLL_CELLS
        for (std::size_t cell = 0; cell < group_cells; cell += hn::MaxLanes(d))
            differences =
                hn::Or(differences, hn::Xor(hn::Load(d, cells + cell), hn::Add(first, hn::Load(d, offsets + cell))));
        return hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
    }
    LaneMask differing = 0;
    std::size_t group = 0;
    do {
        WARPCHALK_UNROLL_CELLS
        for (std::size_t cell = 0; cell < group_cells; cell += hn::MaxLanes(d)) {
            const auto expected = hn::Add(first, hn::Load(d, offsets + group + cell));
            differing |= hn::BitsFromMask(d, hn::Ne(hn::Load(d, cells + group + cell), expected)) << (group + cell);
        }
        group += group_cells;
    } while (HWY_UNLIKELY(group < max_lanes && active >> group != 0));
    return (differing & active) == 0;
}

template <class Cell>
HWY_INLINE bool has_pattern(const Cell* cells, LaneMask active, const AccessPattern& pattern) {
    return pattern.access.lanes == active && has_offsets(cells, active, pattern.first_lane, pattern);
}

template <class Cell>
HWY_NOINLINE AccessPattern& other_pattern(const Transfer& transfer, Registers registers, LaneMask active,
                                          PatternCache& cache) {
    const Cell* cells = registers.cells<Cell>(transfer.address.slot);
    // Where data picks the lanes that read a table, as in `curand_init`, no mask comes twice.
    AccessPattern* const latest = cache.latest();
    if (latest != nullptr && latest->suits_any_lanes() && has_offsets(cells, active, lowest_lane(active), *latest)) {
        latest->give_to(active);
        return *latest;
    }
    if (!cache.choose([&](const AccessPattern& pattern) HWY_ATTR { return has_pattern(cells, active, pattern); }))
        cache.latest()->learn(transfer.address.request(transfer.width, registers, active), transfer.semantics,
                              word_lanes);
    return *cache.latest();
}

// An access that has been checked, counted and sent to the observers. No `bytes` if it needs the general way.
struct Admitted {
    const AccessPattern* pattern = nullptr;
    std::byte* bytes = nullptr;  // Those of the first lane.
};

HWY_NOINLINE void announce(const Op& op, AccessPattern& pattern, Address first, const std::byte* values,
                           Execution& execution) {
    pattern.access.first = first;
    pattern.access.cost = pattern.costs[first & pattern.phase_mask];
    pattern.access.values = values;
    execution.notify_access(op, pattern.listeners, pattern.access);
}

HWY_NOINLINE bool aim_pattern(const Transfer& transfer, AccessPattern& pattern, Address first,
                              const Execution& execution) {
    if (!pattern.aim(first, execution)) return false;
    if (transfer.counted_width == 0) pattern.traffic = nullptr;
    return true;
}

HWY_NOINLINE void learn_counted_cost(const Transfer& transfer, AccessPattern& pattern, Address first,
                                     const Machine& machine) {
    if (transfer.counted_width == 0) {
        pattern.costed.set();
        return;
    }
    pattern.access.width = transfer.counted_width;
    pattern.learn_cost(first, machine);
    pattern.access.width = transfer.width;
}

template <class Cell, AccessKind kind>
HWY_INLINE Admitted admit(const Op& op, Registers registers, LaneMask active, const std::byte* values,
                          Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    const Cell* cells = registers.cells<Cell>(transfer.address.slot);
    PatternCache& cache = execution.patterns(transfer.site);
    AccessPattern* pattern = cache.latest();
    if (HWY_UNLIKELY(pattern == nullptr || !has_pattern(cells, active, *pattern)))
        pattern = &other_pattern<Cell>(transfer, registers, active, cache);

    const WarpAccess& access = pattern->access;
    const Address first = transfer.address.address_from(cells[pattern->first_lane]);
    const Address lowest = first + static_cast<u64>(access.lowest);
    if (HWY_UNLIKELY(lowest - access.region.begin >= pattern->room || (first & (transfer.width - 1)) != 0))
        if (!aim_pattern(transfer, *pattern, first, execution)) return {};

    const u64 phase = first & pattern->phase_mask;
    if (HWY_UNLIKELY(!pattern->costed[phase])) learn_counted_cost(transfer, *pattern, first, execution.machine());
    if (HWY_LIKELY(pattern->traffic != nullptr))
        add_request(execution.counts_of(op, transfer.counter).*pattern->traffic, pattern->costs[phase]);
    if (pattern->listeners != 0) announce(op, *pattern, first, values, execution);

    const u64 offset = first - access.region.begin;
    if (pattern->bytes == nullptr) return {pattern, execution.block().shared.data() + pattern->shared_offset + offset};
    if constexpr (kind == AccessKind::load) {
        return {pattern, const_cast<std::byte*>(pattern->bytes->data()) + offset};
    } else {
        if (HWY_LIKELY(access.span <= PagedBytes::page_bytes))
            return {pattern, pattern->bytes->for_writing(lowest - access.region.begin, access.span) - access.lowest};
        for (const u32 lane : Lanes{active})
            pattern->bytes->for_writing(offset + static_cast<u64>(pattern->offsets[lane]), transfer.width);
        return {pattern, pattern->bytes->for_writing(offset, 1)};
    }
}

template <class Cell>
HWY_FLATTEN void load_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Admitted admitted = admit<Cell, AccessKind::load>(op, registers, active, nullptr, execution);
    if (HWY_UNLIKELY(admitted.bytes == nullptr)) return load_lane_by_lane(op, registers, active, execution);
    read_words(*admitted.pattern, admitted.bytes, active, registers.cells<u32>(op.slots[0]));
}

template <class Cell>
HWY_FLATTEN void store_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32* in = registers.cells<u32>(op.slots[0]);
    const Admitted admitted =
        admit<Cell, AccessKind::store>(op, registers, active, reinterpret_cast<const std::byte*>(in), execution);
    if (HWY_UNLIKELY(admitted.bytes == nullptr)) return store_lane_by_lane(op, registers, active, execution);
    write_words(*admitted.pattern, admitted.bytes, active, in);
}

template <class Cell>
void load_any(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Admitted admitted = admit<Cell, AccessKind::load>(op, registers, active, nullptr, execution);
    if (admitted.bytes == nullptr) return load_lane_by_lane(op, registers, active, execution);
    read_any(op.data_as<Transfer>(), *admitted.pattern, admitted.bytes, registers);
}

template <class Cell>
void store_any(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    LaneValues values;
    op.data_as<Transfer>().cells.pack(registers, active, values.data());
    const Admitted admitted = admit<Cell, AccessKind::store>(op, registers, active, values.data(), execution);
    if (admitted.bytes == nullptr) return store_lane_by_lane(op, registers, active, execution);
    write_any(*admitted.pattern, admitted.bytes, values);
}

Handler load_handler(const Transfer& transfer) {
    if (moves_one_word(transfer)) return transfer.address.wide ? load_word<u64> : load_word<u32>;
    return transfer.address.wide ? load_any<u64> : load_any<u32>;
}

Handler store_handler(const Transfer& transfer) {
    if (moves_one_word(transfer)) return transfer.address.wide ? store_word<u64> : store_word<u32>;
    return transfer.address.wide ? store_any<u64> : store_any<u32>;
}

u32 lanes_of_words() {
    return word_lanes;
}

}  // namespace
}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpchalk {

HWY_EXPORT(load_handler);
HWY_EXPORT(store_handler);
HWY_EXPORT(lanes_of_words);

Handler vectorized::load(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(load_handler)(transfer);
}

Handler vectorized::store(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(store_handler)(transfer);
}

u32 vectorized::word_lanes() {
    return HWY_DYNAMIC_DISPATCH(lanes_of_words)();
}

}  // namespace warpchalk
#endif
