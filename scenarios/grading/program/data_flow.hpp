// What a recording's host gives the device and gets back, found by running it again: as it was, or with what it gives
// disturbed.
#pragma once

#include <optional>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::grading {

using Words = std::vector<u32>;

// One copy to the host, one managed or pinned array that the device wrote, or what one launch printed.
struct ResultPiece {
    Words words;   // Of text, a digest of each word.
    u64 name = 0;  // From PieceNames.
    std::string text;
};

// Of kernels, in global memory.
struct MemoryUse {
    u64 requests = 0;
    u64 accesses = 0;      // Lane by lane.
    u64 busiest = 0;       // Those of each launch's busiest thread.
    u64 pinned_bytes = 0;  // Which cross the bus with no copy.
};

struct DataFlow {
    Words given;  // Copies to the device and launches' arguments, one after another.
    std::vector<ResultPiece> results;
    bool has_all_results = true;
    u64 instructions = 0;
    u64 longest_launch = 0;
    u64 launches = 0;
    MemoryUse use;
};

// Each round splits what the host gives in two, at random.
struct DisturbedHalf {
    u32 round = 0;
    bool is_second = false;
    // Only the large arrays of plain numbers, and never two parts of what may be one number. So a result that follows
    // both halves surely comes of several elements. Without it, one that follows only one half surely does not.
    bool is_wary = false;
};

struct FlowOptions {
    bool libraries_compute = false;  // Otherwise their results count as given by the host.
    u64 instruction_limit = 0;
    std::optional<DisturbedHalf> half;
};

DataFlow follow_data(const Recording& recording, const FlowOptions& options);

}  // namespace warpchalk::grading
