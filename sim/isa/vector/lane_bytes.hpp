// Moves the bytes of an admitted load or store. It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_LANE_BYTES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_LANE_BYTES_HPP
#undef WARPCHALK_LANE_BYTES_HPP
#else
#define WARPCHALK_LANE_BYTES_HPP
#endif

#include <algorithm>
#include <cstring>

#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/per_vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace warpchalk::HWY_NAMESPACE {

using WordTag = TagOf<u32>;
inline constexpr u32 word_lanes = hn::MaxLanes(WordTag{});

inline bool moves_one_word(const Transfer& transfer) {
    return transfer.cells.count == 1 && transfer.width == sizeof(u32) && !transfer.cells.slots[0].wide;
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

// A copy of a known size is a single move.
template <class Copy>
HWY_INLINE void copy_each_lane(u32 width, LaneMask active, const Copy& copy) {
    const auto each = [&](auto size) HWY_ATTR {
        for (const u32 lane : Lanes{active}) copy(lane, size);
    };
    if (width == 1) return each(std::integral_constant<u32, 1>{});
    if (width == 2) return each(std::integral_constant<u32, 2>{});
    if (width == 8) return each(std::integral_constant<u32, 8>{});
    if (width == 16) return each(std::integral_constant<u32, 16>{});
    return each(width);
}

// Between a whole warp's cells and elements that fill them.
template <bool loads, class Cell>
HWY_INLINE bool move_whole_cells(const TransferCells& cells, Registers registers, Cell* elements) {
    const TagOf<Cell> d;
    const auto at = [&](u32 index, u32 cell) { return registers.cells<Cell>(cells.slots[index].slot) + cell; };
    if (cells.count * sizeof(Cell) > 16) return false;
    for (u32 cell = 0; cell < group_cells; cell += hn::MaxLanes(d), elements += cells.count * hn::MaxLanes(d)) {
        if constexpr (loads) {
            auto x = hn::LoadU(d, elements), y = x, z = x, w = x;
            if (cells.count == 2) hn::LoadInterleaved2(d, elements, x, y);
            if constexpr (sizeof(Cell) == sizeof(u32))
                if (cells.count == 4) hn::LoadInterleaved4(d, elements, x, y, z, w);
            hn::Store(x, d, at(0, cell));
            if (cells.count >= 2) hn::Store(y, d, at(1, cell));
            if (cells.count < 4) continue;
            hn::Store(z, d, at(2, cell));
            hn::Store(w, d, at(3, cell));
        } else {
            const auto part = [&](u32 index) HWY_ATTR { return hn::Load(d, at(index, cell)); };
            if (cells.count == 1) hn::StoreU(part(0), d, elements);
            if (cells.count == 2) hn::StoreInterleaved2(part(0), part(1), d, elements);
            if constexpr (sizeof(Cell) == sizeof(u32))
                if (cells.count == 4) hn::StoreInterleaved4(part(0), part(1), part(2), part(3), d, elements);
        }
    }
    return true;
}

// Likewise for one element that is narrower than its cell.
template <bool loads, class Element>
HWY_INLINE void move_narrow_cells(u32* cells, bool sign_extends, Element* elements) {
    const WordTag d;
    const hn::Rebind<Element, WordTag> narrow;
    const auto sign = hn::Set(d, sign_extends ? 1U << (8 * sizeof(Element) - 1) : 0);
    for (u32 cell = 0; cell < group_cells; cell += word_lanes) {
        if constexpr (loads) {
            hn::Store(hn::Sub(hn::Xor(hn::PromoteTo(d, hn::LoadU(narrow, elements + cell)), sign), sign), d,
                      cells + cell);
        } else {
            hn::StoreU(hn::TruncateTo(narrow, hn::Load(d, cells + cell)), narrow, elements + cell);
        }
    }
}

// False if it is left to TransferCells.
template <bool loads>
HWY_NOINLINE bool move_cells(const TransferCells& cells, Registers registers, LaneMask active, std::byte* values) {
    const u32 size = cells.element_bytes;
    if (active != first_lanes(group_cells)) return false;
    for (u32 index = 0; index < cells.count; ++index)
        if (cells.slots[index].wide != (size == sizeof(u64))) return false;
    if (size == sizeof(u64)) return move_whole_cells<loads>(cells, registers, reinterpret_cast<u64*>(values));
    if (size == sizeof(u32)) return move_whole_cells<loads>(cells, registers, reinterpret_cast<u32*>(values));
    if (cells.count != 1) return false;
    u32* const own = registers.cells<u32>(cells.slots[0].slot);
    size == 1 ? move_narrow_cells<loads>(own, cells.sign_extends, reinterpret_cast<u8*>(values))
              : move_narrow_cells<loads>(own, cells.sign_extends, reinterpret_cast<u16*>(values));
    return true;
}

inline void unpack_cells(const TransferCells& cells, Registers registers, LaneMask active, const std::byte* values) {
    if (!move_cells<true>(cells, registers, active, const_cast<std::byte*>(values)))
        cells.unpack(registers, active, values);
}

inline void pack_cells(const TransferCells& cells, Registers registers, LaneMask active, std::byte* values) {
    if (!move_cells<false>(cells, registers, active, values)) cells.pack(registers, active, values);
}

template <class Cell>
HWY_INLINE void broadcast_element(const std::byte* element, LaneMask active, Cell* cells) {
    const TagOf<Cell> d;
    Cell value = 0;
    std::memcpy(&value, element, sizeof value);
    store_active(d, cells, active, [&](std::size_t, std::size_t) HWY_ATTR { return hn::Set(d, value); });
}

template <class Element>
HWY_INLINE void gather_element(const AccessPattern& pattern, const std::byte* bytes, u32* cells) {
    for (const u32 lane : Lanes{pattern.access.lanes}) {
        Element element = 0;
        std::memcpy(&element, bytes + pattern.offsets[lane], sizeof element);
        cells[lane] = element;
    }
}

// Straight into the cells: a vector that is read just after its parts were written would wait for them.
inline bool read_apart(const TransferCells& cells, const AccessPattern& pattern, const std::byte* bytes,
                       Registers registers) {
    const u32 size = cells.element_bytes;
    const bool wide = size == sizeof(u64);
    const auto slots = std::span(cells.slots).first(cells.count);
    if ((size < sizeof(u32) && cells.sign_extends) || (size >= sizeof(u32) && !pattern.uniform) ||
        std::ranges::any_of(slots, [&](SizedSlot slot) { return slot.wide != wide; }))
        return false;
    for (const SizedSlot& slot : slots) {
        u32* const own = registers.cells<u32>(slot.slot);
        if (size == sizeof(u8)) gather_element<u8>(pattern, bytes, own);
        if (size == sizeof(u16)) gather_element<u16>(pattern, bytes, own);
        if (size == sizeof(u32)) broadcast_element(bytes, pattern.access.lanes, own);
        if (wide) broadcast_element(bytes, pattern.access.lanes, registers.cells<u64>(slot.slot));
        bytes += size;
    }
    return true;
}

inline void read_any(const Transfer& transfer, const AccessPattern& pattern, const std::byte* bytes,
                     Registers registers) {
    const LaneMask active = pattern.access.lanes;
    if (pattern.access.dense && pattern.first_lane == 0) return unpack_cells(transfer.cells, registers, active, bytes);
    if (read_apart(transfer.cells, pattern, bytes, registers)) return;
    alignas(64) LaneValues values;
    copy_each_lane(transfer.width, active, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(values.data() + lane * width, bytes + pattern.offsets[lane], width);
    });
    unpack_cells(transfer.cells, registers, active, values.data());
}

inline void write_any(const AccessPattern& pattern, std::byte* bytes, const LaneValues& values) {
    if (pattern.access.dense) {
        std::memcpy(bytes, values.data() + pattern.first_lane * pattern.access.width, pattern.access.span);
        return;
    }
    copy_each_lane(pattern.access.width, pattern.access.lanes, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(bytes + pattern.offsets[lane], values.data() + lane * width, width);
    });
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
