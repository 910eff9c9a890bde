// Vector code for loads and stores whose address pattern is remembered.
#include <cstring>

#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/isa/vector/memory.cpp"
#include <hwy/foreach_target.h>

#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {
namespace {

using WordTag = TagOf<u32>;
constexpr u32 word_lanes = hn::MaxLanes(WordTag{});

template <class Cell>
HWY_INLINE bool has_pattern(const Cell* cells, LaneMask active, const AccessPattern& pattern) {
    if (pattern.access.lanes != active) return false;
    const TagOf<Cell> d;
    const auto* offsets = sizeof(Cell) == sizeof(u64) ? reinterpret_cast<const Cell*>(pattern.offsets.data())
                                                      : reinterpret_cast<const Cell*>(pattern.narrow_offsets.data());
    const auto first = hn::Set(d, cells[pattern.first_lane]);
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
HWY_NOINLINE AccessPattern& other_pattern(const Transfer& transfer, AccessKind kind, Registers registers,
                                          LaneMask active, PatternCache& cache) {
    const Cell* cells = registers.cells<Cell>(transfer.address.slot);
    if (!cache.choose([&](const AccessPattern& pattern) HWY_ATTR { return has_pattern(cells, active, pattern); }))
        cache.latest()->learn(transfer.address.request(kind, transfer.width, registers, active), transfer.semantics,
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
    execution.tell_access(op, pattern.listeners, pattern.access);
}

template <class Cell, AccessKind kind>
HWY_INLINE Admitted admit(const Op& op, Registers registers, LaneMask active, const std::byte* values,
                          Execution& execution) {
    const auto& transfer = op.data_as<Transfer>();
    const Cell* cells = registers.cells<Cell>(transfer.address.slot);
    PatternCache& cache = execution.patterns(transfer.site);
    AccessPattern* pattern = cache.latest();
    if (HWY_UNLIKELY(pattern == nullptr || !has_pattern(cells, active, *pattern)))
        pattern = &other_pattern<Cell>(transfer, kind, registers, active, cache);

    const WarpAccess& access = pattern->access;
    const Address first = transfer.address.address_from(cells[pattern->first_lane]);
    const Address lowest = first + static_cast<u64>(access.lowest);
    if (HWY_UNLIKELY(lowest - access.region.begin >= pattern->room || (first & (transfer.width - 1)) != 0))
        if (!pattern->aim(first, execution)) return {};

    const u64 phase = first & pattern->phase_mask;
    if (HWY_UNLIKELY(!pattern->costed[phase])) pattern->learn_cost(first, execution.machine());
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

HWY_INLINE void read_words(const AccessPattern& pattern, const std::byte* bytes, LaneMask active, u32* out) {
    const auto* words = reinterpret_cast<const u32*>(bytes);
    const WordTag d;
    if (pattern.access.dense && active == first_lanes(group_cells)) {
        WARPCHALK_UNROLL_CELLS
        for (u32 cell = 0; cell < group_cells; cell += word_lanes) hn::Store(hn::LoadU(d, words + cell), d, out + cell);
        return;
    }
    const hn::RebindToSigned<WordTag> ds;
    store_active(d, out, active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
        const AccessPattern::Window window = pattern.windows[(group + cell) / word_lanes];
        const auto* start = reinterpret_cast<const u32*>(bytes + window.offset);
        // An inactive lane's index is 0, so it reads a word that an active one does.
        if (HWY_UNLIKELY(window.words == 0)) {
            if ((active >> (group + cell) & first_lanes(word_lanes)) == 0) return hn::Zero(d);
            return hn::GatherIndex(d, start, hn::Load(ds, &pattern.words_in_window[group + cell]));
        }
        if (window.words == 1) return hn::Set(d, *start);
        const auto indices = hn::IndicesFromVec(d, hn::Load(ds, &pattern.words_in_window[group + cell]));
        return hn::TableLookupLanes(
            window.words == word_lanes ? hn::LoadU(d, start) : hn::LoadN(d, start, window.words), indices);
    });
}

HWY_INLINE void write_words(const AccessPattern& pattern, std::byte* bytes, LaneMask active, const u32* in) {
    if (!pattern.access.dense) {
        for (const u32 lane : Lanes{active}) std::memcpy(bytes + pattern.offsets[lane], in + lane, sizeof(u32));
        return;
    }
    const WordTag d;
    auto* words = reinterpret_cast<u32*>(bytes);
    if (active != first_lanes(group_cells)) {
        std::memcpy(words, in + pattern.first_lane, pattern.access.span);
        return;
    }
    WARPCHALK_UNROLL_CELLS
    for (u32 cell = 0; cell < group_cells; cell += word_lanes) hn::StoreU(hn::Load(d, in + cell), d, words + cell);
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

// A copy of a known size is a single move.
template <class Copy>
HWY_INLINE void copy_each_lane(u32 width, LaneMask active, const Copy& copy) {
    const auto each = [&](auto size) HWY_ATTR {
        for (const u32 lane : Lanes{active}) copy(lane, size);
    };
    if (width == 1) return each(std::integral_constant<u32, 1>{});
    if (width == 8) return each(std::integral_constant<u32, 8>{});
    if (width == 16) return each(std::integral_constant<u32, 16>{});
    return each(width);
}

void read_any(const Transfer& transfer, const AccessPattern& pattern, const std::byte* bytes, Registers registers) {
    const LaneMask active = pattern.access.lanes;
    if (pattern.access.dense && pattern.first_lane == 0) return transfer.cells.unpack(registers, active, bytes);
    LaneValues values;
    copy_each_lane(transfer.width, active, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(values.data() + lane * width, bytes + pattern.offsets[lane], width);
    });
    transfer.cells.unpack(registers, active, values.data());
}

void write_any(const AccessPattern& pattern, std::byte* bytes, const LaneValues& values) {
    copy_each_lane(pattern.access.width, pattern.access.lanes, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(bytes + pattern.offsets[lane], values.data() + lane * width, width);
    });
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

template <AccessKind kind>
std::byte* admit_known(const Op& op, const std::byte* values, Execution& execution) {
    const ScriptBase& base = execution.script_place().bases[op.slots[1]];
    const u64 offset = execution.script_step()->offset + base.drift;
    const WarpAccess& shape = op.data_as<AccessPattern>().access;
    if (const u32 listeners = kind == AccessKind::load ? base.load_listeners : base.store_listeners; listeners != 0) {
        WarpAccess access = shape;
        access.region = *base.region;
        access.first = base.region->begin + offset;
        access.values = values;
        execution.tell_access(op, listeners, access);
    }
    if (kind == AccessKind::store && base.paged != nullptr)
        base.paged->for_writing(offset + static_cast<u64>(shape.lowest), shape.span);
    return base.bytes + offset;
}

HWY_NOINLINE HWY_FLATTEN void load_known_word(const Op& op, Registers registers, LaneMask active,
                                              Execution& execution) {
    read_words(op.data_as<AccessPattern>(), admit_known<AccessKind::load>(op, nullptr, execution), active,
               registers.cells<u32>(op.slots[0]));
}

// How every vector of a whole warp's load finds its words.
enum class Windows : u8 { in_order, one_word, shuffled };

template <Windows windows>
HWY_FLATTEN void load_known_warp(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const ScriptBase& base = execution.script_place().bases[op.slots[1]];
    if (HWY_UNLIKELY(base.load_listeners != 0)) return load_known_word(op, registers, active, execution);
    const auto& pattern = op.data_as<AccessPattern>();
    const std::byte* bytes = base.bytes + (execution.script_step()->offset + base.drift);
    u32* out = registers.cells<u32>(op.slots[0]);
    const WordTag d;
    WARPCHALK_UNROLL_CELLS
    for (u32 cell = 0; cell < group_cells; cell += word_lanes) {
        const auto* start = reinterpret_cast<const u32*>(bytes + pattern.windows[cell / word_lanes].offset);
        auto words = windows == Windows::one_word ? hn::Set(d, *start) : hn::LoadU(d, start);
        if constexpr (windows == Windows::shuffled) {
            const auto indices = hn::Load(hn::RebindToSigned<WordTag>{}, &pattern.words_in_window[cell]);
            words = hn::TableLookupLanes(words, hn::IndicesFromVec(d, indices));
        }
        hn::Store(words, d, out + cell);
    }
}

HWY_FLATTEN void store_known_word(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const u32* in = registers.cells<u32>(op.slots[0]);
    write_words(op.data_as<AccessPattern>(),
                admit_known<AccessKind::store>(op, reinterpret_cast<const std::byte*>(in), execution), active, in);
}

void load_known(const Op& op, Registers registers, LaneMask /*active*/, Execution& execution) {
    read_any(execution.kernel().ops[op.pc].data_as<Transfer>(), op.data_as<AccessPattern>(),
             admit_known<AccessKind::load>(op, nullptr, execution), registers);
}

void store_known(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    LaneValues values;
    execution.kernel().ops[op.pc].data_as<Transfer>().cells.pack(registers, active, values.data());
    write_any(op.data_as<AccessPattern>(), admit_known<AccessKind::store>(op, values.data(), execution), values);
}

template <class Cell>
HWY_FLATTEN void move_with_drift(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const TagOf<Cell> d;
    const auto drift = hn::Set(d, static_cast<Cell>(execution.script_place().drifts[op.mode]));
    const Cell* in = registers.cells<Cell>(op.slots[1]);
    store_active(d, registers.cells<Cell>(op.slots[0]), active, [&](std::size_t group, std::size_t cell) HWY_ATTR {
        return hn::Add(hn::Load(d, in + group + cell), drift);
    });
}

bool moves_one_word(const Transfer& transfer) {
    return transfer.cells.count == 1 && transfer.width == sizeof(u32) && !transfer.cells.slots[0].wide;
}

Handler load_handler(const Transfer& transfer) {
    if (moves_one_word(transfer)) return transfer.address.wide ? load_word<u64> : load_word<u32>;
    return transfer.address.wide ? load_any<u64> : load_any<u32>;
}

Handler store_handler(const Transfer& transfer) {
    if (moves_one_word(transfer)) return transfer.address.wide ? store_word<u64> : store_word<u32>;
    return transfer.address.wide ? store_any<u64> : store_any<u32>;
}

Handler known_handler(const Transfer& transfer, const AccessPattern& pattern) {
    if (pattern.access.kind != AccessKind::load) return moves_one_word(transfer) ? store_known_word : store_known;
    if (!moves_one_word(transfer)) return load_known;
    if (pattern.access.lanes != first_lanes(group_cells)) return load_known_word;
    const auto all_have = [&](u32 words) {
        return std::all_of(pattern.windows.begin(), pattern.windows.begin() + group_cells / word_lanes,
                           [&](const AccessPattern::Window& window) { return window.words == words; });
    };
    if (all_have(1)) return load_known_warp<Windows::one_word>;
    if (!all_have(word_lanes)) return load_known_word;
    for (u32 lane = 0; lane < group_cells; ++lane)
        if (static_cast<u32>(pattern.words_in_window[lane]) != lane % word_lanes)
            return load_known_warp<Windows::shuffled>;
    return load_known_warp<Windows::in_order>;
}

Handler drift_handler(bool wide) {
    return wide ? move_with_drift<u64> : move_with_drift<u32>;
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
HWY_EXPORT(known_handler);
HWY_EXPORT(drift_handler);
HWY_EXPORT(lanes_of_words);

Handler vectorized::load(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(load_handler)(transfer);
}

Handler vectorized::store(const Transfer& transfer) {
    return HWY_DYNAMIC_DISPATCH(store_handler)(transfer);
}

Handler vectorized::known_transfer(const Transfer& transfer, const AccessPattern& pattern) {
    return HWY_DYNAMIC_DISPATCH(known_handler)(transfer, pattern);
}

Handler vectorized::drifted_move(bool wide) {
    return HWY_DYNAMIC_DISPATCH(drift_handler)(wide);
}

u32 vectorized::word_lanes() {
    return HWY_DYNAMIC_DISPATCH(lanes_of_words)();
}

}  // namespace warpchalk
#endif
