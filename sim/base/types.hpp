// The vocabulary that every part of the simulator shares.
#pragma once

#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace warpchalk {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;
using f64 = double;

// A generic device address: its value alone tells which space it lies in.
using Address = u64;
// The index of an instruction in a decoded kernel.
using Pc = u32;

enum class Space : u8 { generic, global, shared, local, constant, param };

struct Dim3 {
    u32 x = 1;
    u32 y = 1;
    u32 z = 1;

    constexpr u64 count() const { return u64{x} * y * z; }
    // The coordinates of the `index`th element of this extent; x varies fastest.
    constexpr Dim3 coordinates(u64 index) const {
        return {static_cast<u32>(index % x), static_cast<u32>(index / x % y), static_cast<u32>(index / x / y)};
    }
    bool operator==(const Dim3&) const = default;
};

// A thread of a launch, by its block's linear index in the grid and its own in the block.
struct ThreadId {
    u64 block = 0;
    u32 thread = 0;
    auto operator<=>(const ThreadId&) const = default;
};

// Names one warp instruction of a run, whatever order the blocks were simulated in.
struct StepName {
    u32 launch = 0;
    u64 block = 0;
    u32 warp = 0;
    u64 instruction = 0;  // How many instructions that warp had executed before this one.
    auto operator<=>(const StepName&) const = default;
};

// Bit n stands for lane n.
using LaneMask = u64;
inline constexpr u32 max_lanes = 64;

constexpr LaneMask lane_bit(u32 lane) {
    return LaneMask{1} << lane;
}
constexpr LaneMask first_lanes(u32 count) {
    return count >= max_lanes ? ~LaneMask{0} : lane_bit(count) - 1;
}
constexpr bool has_lane(LaneMask mask, u32 lane) {
    return ((mask >> lane) & 1U) != 0;
}
constexpr u32 lowest_lane(LaneMask mask) {
    return static_cast<u32>(std::countr_zero(mask));
}
constexpr u32 lane_count(LaneMask mask) {
    return static_cast<u32>(std::popcount(mask));
}

// `for (u32 lane : Lanes{mask})` visits the set lanes in rising order.
struct Lanes {
    LaneMask rest = 0;

    constexpr Lanes begin() const { return *this; }
    static constexpr Lanes end() { return {}; }
    constexpr u32 operator*() const { return lowest_lane(rest); }
    constexpr void operator++() { rest &= rest - 1; }
    bool operator==(const Lanes&) const = default;
};

constexpr u64 round_up(u64 value, u64 multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

}  // namespace warpchalk
