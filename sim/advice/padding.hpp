// Finds the padding that ends a line's bank conflicts, by trying each on the accesses that a block makes.
#pragma once

#include <optional>

#include "sim/advice/launch_notes.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk::advice {

struct Padding {
    inspect::Array array;
    u64 row = 0;    // In elements: the declared length, or else how far apart the lanes are.
    u64 extra = 0;  // Elements to add to each row.
    bool for_matrices = false;
    // Of the array on that line, in the accesses that were tried.
    u64 passes_before = 0;
    u64 passes_after = 0;
    u64 passes_ideal = 0;
};

// The least that does best for the whole kernel, keeps every access aligned, and fits in a block's shared memory.
// Empty unless it at least halves the line's waste.
std::optional<Padding> tried_padding(const Subject& subject);

}  // namespace warpchalk::advice
