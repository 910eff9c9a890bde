// Vector code for the operations of a warp.
#pragma once

#include "sim/machine/warp_sync.hpp"

namespace warpchalk {

enum class ShuffleMode : u8 { up, down, butterfly, index };

// By lane: the one that it reads.
struct ShuffleSources {
    alignas(64) std::array<s32, Exchange::lanes> lanes;
    LaneMask in_range;  // The others read themselves.
};

// The lanes whose partners vote so.
struct Votes {
    LaneMask all = 0;
    LaneMask any = 0;
};

namespace vectorized {

decltype(Collective::bring) bringing();

// Those `among` whose cell is `value`. The cells are aligned as a register.
LaneMask lanes_holding(const u64* cells, u64 value, LaneMask among);

// Op::mode is a ShuffleMode. Slots: the result, whether the source was in range, the lane or distance, and the clamp
// and segment mask.
void find_sources(const Op& op, Registers registers, ShuffleSources& sources);
// Finds the sources, and writes both results. Gives the lanes whose source is not their partner.
LaneMask shuffle(const Op& op, Registers registers, LaneMask lanes, const Exchange& exchange, ShuffleSources& sources);

// Unless `ballots` is null, each of `lanes` gets there its partners that brought 1.
Votes vote(const Exchange& exchange, LaneMask lanes, u32* ballots);

}  // namespace vectorized
}  // namespace warpchalk
