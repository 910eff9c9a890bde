// An origin in a few nodes: the thousands of values that loops and sums make are taken together, array by array.
#pragma once

#include "sim/origin/origin.hpp"

namespace warpchalk {

// Enough for a row of attention, or an element of a product of a few thousand terms.
inline constexpr std::size_t values_worth_folding = 100'000;

struct FoldedNode {
    std::string name;           // "Vs", "shuffles in warp_max"; of the first, the value's own: "O[0]".
    std::vector<u32> members;   // Into Origin::values.
    u32 example = 0;            // The member that the clue is about, or else the latest.
    u64 cells = 0;              // How many different elements they are; 0 unless they lie in an array.
    std::string amount;         // "128 values in 32 cells", "32 of 8,192 cells"
    bool is_input = false;      // Nothing that is known went into these cells.
    SourceLine where;           // At which the example was made or, of an input, read.
    std::string read_as;        // Of an input, the code that read it: "V[base + c]".
    std::vector<u32> sources;   // Nodes.
    std::optional<u32> stages;  // Of a shared tile that holds only copies: the input that they are of.
    u64 repeats = 1;            // How often such a tile was given each of those cells.
    std::string clue;           // A sentence on what is odd about it, if anything is.
};

struct Fold {
    // The value itself, then what was worked out, the latest first, and then the inputs in the order of their reads.
    std::vector<FoldedNode> nodes;
    bool cut_short = false;
};

// Each value that went into this one, however indirectly, once and the nearest first; it comes first itself.
std::vector<u32> ancestry_of(const Origin& origin, u32 value);
// The shortest way back from a value to one of its ancestors: a source at each step, ending with that one.
std::vector<u32> way_back(const Origin& origin, u32 value, u32 ancestor);

// It moves the replay.
Fold fold_origin(Replay& replay, const Origin& origin, u32 value);

}  // namespace warpchalk
