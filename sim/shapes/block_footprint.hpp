// The elements that one block uses, from its start to its end.
#pragma once

#include <map>

#include "sim/explain/inspector.hpp"
#include "sim/replay/replay.hpp"
#include "sim/shapes/element_set.hpp"

namespace warpchalk::shapes {

// In warp instructions, with those that other blocks execute meanwhile. A longer block is not replayed for a picture.
inline constexpr u64 longest_watched_block = 2'000'000;

struct ArrayFootprint {
    const inspect::Array* array = nullptr;
    ElementSet used;  // Reads of shared memory are left out.
    ElementSet written;
};

using BlockFootprint = std::map<Address, ArrayFootprint>;  // By Array::begin.

// Of arrays whose elements have a known size, other than local ones. Empty if the block is too long. It moves the
// replay.
BlockFootprint block_footprint(Replay& replay, inspect::Inspector& inspector, u32 launch, u64 block);

// Those that so many bytes at the address reach into.
ElementSet::Run elements_at(const inspect::Array& array, Address address, u64 bytes);

}  // namespace warpchalk::shapes
