// Moves the bytes of an admitted load or store. It is compiled once per target, as per_vector.hpp is.
#if defined(WARPCHALK_LANE_BYTES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef WARPCHALK_LANE_BYTES_HPP
#undef WARPCHALK_LANE_BYTES_HPP
#else
#define WARPCHALK_LANE_BYTES_HPP
#endif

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
    if (width == 8) return each(std::integral_constant<u32, 8>{});
    if (width == 16) return each(std::integral_constant<u32, 16>{});
    return each(width);
}

inline void read_any(const Transfer& transfer, const AccessPattern& pattern, const std::byte* bytes,
                     Registers registers) {
    const LaneMask active = pattern.access.lanes;
    if (pattern.access.dense && pattern.first_lane == 0) return transfer.cells.unpack(registers, active, bytes);
    LaneValues values;
    copy_each_lane(transfer.width, active, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(values.data() + lane * width, bytes + pattern.offsets[lane], width);
    });
    transfer.cells.unpack(registers, active, values.data());
}

inline void write_any(const AccessPattern& pattern, std::byte* bytes, const LaneValues& values) {
    copy_each_lane(pattern.access.width, pattern.access.lanes, [&](u32 lane, auto width) HWY_ATTR {
        std::memcpy(bytes + pattern.offsets[lane], values.data() + lane * width, width);
    });
}

}  // namespace warpchalk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
