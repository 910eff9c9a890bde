// Copies some lanes of a register, in loops of a fixed length, for which the compiler uses vectors.
#pragma once

#include <array>
#include <cstring>

#include "sim/base/types.hpp"

namespace warpchalk {

// The two do not overlap.
inline void copy_lanes(u32* __restrict to, const u32* __restrict from, LaneMask lanes) {
    constexpr u32 group = 32;
    static constexpr auto bits = [] {
        std::array<u32, group> each{};
        for (u32 lane = 0; lane < group; ++lane) each[lane] = u32{1} << lane;
        return each;
    }();
    for (; lanes != 0; lanes >>= group, to += group, from += group) {
        const auto chosen = static_cast<u32>(lanes);
        if (chosen == first_lanes(group)) {
            std::memcpy(to, from, group * sizeof(u32));
            continue;
        }
        for (u32 lane = 0; lane < group; ++lane)
            to[lane] ^= (to[lane] ^ from[lane]) & ((chosen & bits[lane]) != 0 ? ~u32{0} : 0);
    }
}

}  // namespace warpchalk
