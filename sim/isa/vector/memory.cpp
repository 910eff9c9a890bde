// Vector code for the accesses whose lanes all fall in one array.
#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/targets.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/regions.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/isa/vector/memory.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/learning.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

// Up to here it is quicker to take all the pages between the lanes as written.
constexpr u64 most_pages_marked = 16;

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
HWY_NOINLINE AccessPattern& other_pattern(const Op& op, const Transfer& transfer, const Cell* cells, LaneMask active,
                                          PatternCache& cache) {
    // Where data picks the lanes that read a table, as in `curand_init`, no mask comes twice.
    AccessPattern* const latest = cache.latest();
    if (latest != nullptr && latest->suits_any_lanes() && has_offsets(cells, active, lowest_lane(active), *latest)) {
        latest->give_to(active);
        return *latest;
    }
    const u32 last_lane = static_cast<u32>(std::bit_width(active)) - 1;
    const auto last_offset = static_cast<s32>(cells[last_lane] - cells[lowest_lane(active)]);
    const auto matches = [&](const AccessPattern& pattern) HWY_ATTR {
        return pattern.narrow_offsets[last_lane] == last_offset && has_pattern(cells, active, pattern);
    };
    if (!cache.choose(matches)) learn_pattern(*cache.latest(), transfer, cells, op.cell_count, active);
    return *cache.latest();
}

template <class Cell>
HWY_INLINE AccessPattern& pattern_of(const Op& op, const Transfer& transfer, const Cell* cells, LaneMask active,
                                     PatternCache& cache) {
    AccessPattern* const latest = cache.latest();
    if (HWY_LIKELY(latest != nullptr && has_pattern(cells, active, *latest))) return *latest;
    return other_pattern(op, transfer, cells, active, cache);
}

HWY_NOINLINE void announce(const Op& op, AccessPattern& pattern, Address first, const std::byte* values,
                           Execution& execution) {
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
    // Lanes that lie far apart are seldom in the processor's cache, and can be on their way meanwhile.
    constexpr u64 far = 1 << 20;
    if (pattern.access.span > far && pattern.bytes != nullptr) {
        const std::byte* bytes = pattern.bytes->data() + (first - pattern.access.region.begin);
        for (const u32 lane : Lanes{pattern.access.lanes}) __builtin_prefetch(bytes + pattern.offsets[lane]);
    }
    if (transfer.counted_width == 0) {
        pattern.costed.set();
        return;
    }
    if (const std::optional<AccessCost> cost = quick_cost(pattern, first, transfer.counted_width, machine)) {
        pattern.costs[first & pattern.phase_mask] = *cost;
        pattern.costed.set(first & pattern.phase_mask);
        return;
    }
    pattern.access.width = transfer.counted_width;
    pattern.learn_cost(first, machine);
    pattern.access.width = transfer.width;
}

// The processor does not foresee strides as long as that of a loop over a grid.
HWY_INLINE void prefetch_ahead(const std::byte* bytes, u64 stride) {
    constexpr u64 trips_ahead = 6;
    const auto ahead = static_cast<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(bytes) + trips_ahead * stride);
    __builtin_prefetch(reinterpret_cast<const void*>(ahead));
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + AlignedBytes::alignment));
}

template <class Cell, AccessKind kind>
HWY_INLINE Admitted admit_cells(const Op& op, const Transfer& transfer, const Cell* cells, LaneMask active,
                                const std::byte* values, Execution& execution) {
    AccessPattern* const pattern = &pattern_of(op, transfer, cells, active, execution.patterns(transfer.site));
    const WarpAccess& access = pattern->access;
    const Address first = transfer.address.address_from(cells[pattern->first_lane]);
    const Address lowest = first + static_cast<u64>(access.lowest);
    if (HWY_UNLIKELY(lowest - access.region.begin >= pattern->room || (first & (transfer.width - 1)) != 0))
        if (!aim_pattern(transfer, *pattern, first, execution)) return {};

    const u64 phase = first & pattern->phase_mask;
    if (HWY_UNLIKELY(!pattern->costed[phase])) learn_counted_cost(transfer, *pattern, first, execution.machine());
    if (HWY_LIKELY(pattern->traffic != nullptr))
        add_request(execution.counts_of(op, transfer.counter).*pattern->traffic, pattern->costs[phase]);
    const u64 stride = first - std::exchange(pattern->access.first, first);
    if (pattern->listeners != 0) announce(op, *pattern, first, values, execution);

    const u64 offset = first - access.region.begin;
    if (pattern->bytes == nullptr) return {pattern, execution.block().shared.data() + pattern->shared_offset + offset};
    if (access.dense) prefetch_ahead(pattern->bytes->data() + offset, stride);
    if constexpr (kind == AccessKind::load) {
        return {pattern, const_cast<std::byte*>(pattern->bytes->data()) + offset};
    } else {
        if (HWY_LIKELY(access.span <= most_pages_marked * PagedBytes::page_bytes))
            return {pattern, pattern->bytes->for_writing(lowest - access.region.begin, access.span) - access.lowest};
        for (const u32 lane : Lanes{active})
            pattern->bytes->for_writing(offset + static_cast<u64>(pattern->offsets[lane]), transfer.width);
        return {pattern, pattern->bytes->for_writing(offset, 1)};
    }
}

template <class Cell, AccessKind kind>
HWY_INLINE Admitted admit(const Op& op, Registers registers, LaneMask active, const std::byte* values,
                          Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    return admit_cells<Cell, kind>(op, transfer, registers.cells<Cell>(transfer.address.slot), active, values,
                                   execution);
}

template <class Cell, AccessKind kind>
Admitted admit_other(const Op& op, const Transfer& transfer, const void* cells, LaneMask active,
                     const std::byte* values, Execution& execution) {
    return admit_cells<Cell, kind>(op, transfer, static_cast<const Cell*>(cells), active, values, execution);
}

// Where each lane's bytes lie in one local array.
struct LocalPlaces {
    alignas(64) std::array<u32, max_lanes> offsets;
    bool uniform = false;
};

// False unless all lanes are aligned, and within the array.
HWY_INLINE bool place_locally(const Op& op, Registers registers, LaneMask active, const Region& region,
                              LocalPlaces& places) {
    const auto& transfer = op.data_as<Transfer>();
    const u64* cells = registers.cells<u64>(transfer.address.slot);
    const u64 first_cell = cells[lowest_lane(active)];
    const Address first = transfer.address.address_from(first_cell);
    if (!region.holds(first, transfer.width) || (first & (transfer.width - 1)) != 0) return false;
    const TagOf<u64> d;
    const hn::Rebind<u32, decltype(d)> words;
    const auto last = hn::Set(d, region.size - transfer.width);
    LaneMask outside = 0;
    auto differences = hn::Zero(d);
    for (u32 cell = 0; cell < op.cell_count; cell += hn::MaxLanes(d)) {
        const auto difference =
            hn::IfThenElseZero(lanes_at(d, active, cell), hn::Sub(hn::Load(d, cells + cell), hn::Set(d, first_cell)));
        const auto offsets = hn::Add(difference, hn::Set(d, first - region.begin));
        differences = hn::Or(differences, difference);
        outside |= hn::BitsFromMask(d, hn::Gt(offsets, last));
        hn::Store(hn::TruncateTo(words, offsets), words, &places.offsets[cell]);
    }
    places.uniform = hn::AllTrue(d, hn::Eq(differences, hn::Zero(d)));
    return outside == 0 && hn::AllFalse(d, hn::Ne(hn::And(differences, hn::Set(d, transfer.width - 1)), hn::Zero(d)));
}

// Between each lane's `values` and its stack, which lies a word at a time between the other lanes'.
template <bool loads>
HWY_INLINE void move_local(const LocalPlaces& places, LaneMask active, u32 width, u32 start, u32 cell_count,
                           std::byte* local, std::byte* values) {
    const auto move = [](std::byte* stacked, std::byte* value, std::size_t size) {
        std::memcpy(loads ? value : stacked, loads ? stacked : value, size);
    };
    if (width == sizeof(u32) && places.uniform && active == first_lanes(group_cells))
        return move(local + local_byte(start + places.offsets[0], 0, cell_count), values, group_cells * sizeof(u32));
    if (width < sizeof(u32)) {
        for (const u32 lane : Lanes{active})
            move(local + local_byte(start + places.offsets[lane], lane, cell_count), values + lane * width, width);
        return;
    }
    for (u32 byte = 0; byte < width; byte += sizeof(u32)) {
        std::byte* const first_words = local + std::size_t{start + byte} * cell_count;
        for (const u32 lane : Lanes{active})
            move(first_words + places.offsets[lane] * cell_count + lane * sizeof(u32), values + lane * width + byte,
                 sizeof(u32));
    }
}

HWY_NOINLINE void announce_local(const Op& op, Registers registers, LaneMask active, const std::byte* values,
                                 Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    const u64* cells = registers.cells<u64>(transfer.address.slot);
    PatternCache& cache = execution.patterns(transfer.site);
    const AccessPattern& pattern = pattern_of(op, transfer, cells, active, cache);
    WarpAccess access = pattern.access;
    access.region = cache.local.region;
    access.first = transfer.address.address_from(cells[pattern.first_lane]);
    access.cost = {};
    access.values = values;
    execution.notify_access(op, cache.local.listeners, access);
}

// False, with nothing done, unless one local array serves all its lanes.
template <bool loads>
bool transfer_locally(const Op& op, Registers registers, LaneMask active, std::byte* values, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    if (!transfer.address.wide) return false;
    LocalAim& aim = execution.patterns(transfer.site).local;
    AlignedBytes& local = execution.warp().local;
    const Address first = transfer.address.address(registers, lowest_lane(active));
    // Another warp's stack may have been deeper.
    const bool is_aimed = aim.region.holds(first, 1) && (aim.start + aim.region.size) * op.cell_count <= local.size();
    LocalPlaces places;
    if ((!is_aimed && !aim.aim(first, transfer.address.kind, execution)) ||
        !place_locally(op, registers, active, aim.region, places))
        return false;
    const u32 start = aim.start;
    if (aim.listeners != 0) announce_local(op, registers, active, loads ? nullptr : values, execution);
    move_local<loads>(places, active, transfer.width, start, op.cell_count, local.data(), values);
    return true;
}

HWY_NOINLINE void load_unadmitted(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    alignas(64) LaneValues values;
    const bool direct = moves_one_word(transfer);
    if (!transfer_locally<true>(op, registers, active, direct ? registers.cells<std::byte>(op.slots[0]) : values.data(),
                                execution))
        return load_lane_by_lane(op, registers, active, execution);
    if (!direct) unpack_cells(transfer.cells, registers, active, values.data());
}

HWY_NOINLINE void store_unadmitted(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    alignas(64) LaneValues values;
    const bool direct = moves_one_word(transfer);
    if (!direct) pack_cells(transfer.cells, registers, active, values.data());
    if (!transfer_locally<false>(op, registers, active,
                                 direct ? registers.cells<std::byte>(op.slots[0]) : values.data(), execution))
        store_lane_by_lane(op, registers, active, execution);
}

template <class Cell>
HWY_FLATTEN void load_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Admitted admitted = admit<Cell, AccessKind::load>(op, registers, active, nullptr, execution);
    if (HWY_UNLIKELY(admitted.bytes == nullptr)) return load_unadmitted(op, registers, active, execution);
    read_words(*admitted.pattern, admitted.bytes, active, registers.cells<u32>(op.slots[0]));
}

template <class Cell>
HWY_FLATTEN void store_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32* in = registers.cells<u32>(op.slots[0]);
    const Admitted admitted =
        admit<Cell, AccessKind::store>(op, registers, active, reinterpret_cast<const std::byte*>(in), execution);
    if (HWY_UNLIKELY(admitted.bytes == nullptr)) return store_unadmitted(op, registers, active, execution);
    write_words(*admitted.pattern, admitted.bytes, active, in);
}

template <class Cell>
void load_any(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const Admitted admitted = admit<Cell, AccessKind::load>(op, registers, active, nullptr, execution);
    if (admitted.bytes == nullptr) return load_unadmitted(op, registers, active, execution);
    read_any(op.data_as<Transfer>(), *admitted.pattern, admitted.bytes, registers);
}

template <class Cell>
void store_any(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    alignas(64) LaneValues values;
    pack_cells(op.data_as<Transfer>().cells, registers, active, values.data());
    const Admitted admitted = admit<Cell, AccessKind::store>(op, registers, active, values.data(), execution);
    if (admitted.bytes == nullptr) return store_unadmitted(op, registers, active, execution);
    write_any(*admitted.pattern, admitted.bytes, values);
}

Handler load_handler(const Transfer& transfer) {
    if (transfer.space == Space::local) return load_unadmitted;
    if (moves_one_word(transfer)) return transfer.address.wide ? load_word<u64> : load_word<u32>;
    return transfer.address.wide ? load_any<u64> : load_any<u32>;
}

Handler store_handler(const Transfer& transfer) {
    if (transfer.space == Space::local) return store_unadmitted;
    if (moves_one_word(transfer)) return transfer.address.wide ? store_word<u64> : store_word<u32>;
    return transfer.address.wide ? store_any<u64> : store_any<u32>;
}

Admit admission_of(const Transfer& transfer) {
    if (transfer.address.kind == AccessKind::load)
        return transfer.address.wide ? admit_other<u64, AccessKind::load> : admit_other<u32, AccessKind::load>;
    return transfer.address.wide ? admit_other<u64, AccessKind::store> : admit_other<u32, AccessKind::store>;
}

void learn_request(AccessPattern& pattern, const Request& request) {
    learn_pattern(pattern, {.address = {.kind = request.kind}, .width = request.width}, request.addresses.data(),
                  max_lanes, request.lanes);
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
HWY_EXPORT(admission_of);
HWY_EXPORT(learn_request);
HWY_EXPORT(lanes_of_words);

Handler vectorized::load(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(load_handler)(transfer);
}

Handler vectorized::store(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(store_handler)(transfer);
}

Admit vectorized::admission(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(admission_of)(transfer);
}

void vectorized::learn(AccessPattern& pattern, const Request& request) {
    HWY_DYNAMIC_DISPATCH(learn_request)(pattern, request);
}

u32 vectorized::word_lanes() {
    return HWY_DYNAMIC_DISPATCH(lanes_of_words)();
}

}  // namespace warpchalk
#endif
