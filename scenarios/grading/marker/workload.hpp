// How a run's work is spread over its threads, warps and blocks.
#pragma once

#include <array>
#include <string_view>

#include "sim/replay/replay.hpp"

namespace warpchalk::grading {

// All but the last are in bytes, of which a thread counts each once. Reading results from shared memory is none of
// them, so a thread may add up what its block has worked out.
enum class Work : u8 {
    reads,           // Of the scenario's buffers.
    writes,          // Likewise, atomics included.
    shared_results,  // What a thread writes to shared memory once it has read from there.
    staged_reads,    // Of the buffers, through unchanged copies in shared memory.
    instructions,
};
inline constexpr std::array<std::string_view, 5> work_names{"reads", "writes", "shared_results", "staged_reads",
                                                            "instructions"};

// Summed over the launches, save those that do next to nothing, as one that adds up the blocks' sums does.
struct Spread {
    u64 total = 0;
    u64 block = 0;  // The busiest's, as are the next two.
    u64 warp = 0;
    u64 thread = 0;
};

struct Workload {
    std::array<Spread, work_names.size()> spreads;
    u64 relayed = 0;  // Bytes that threads got from shared memory and from shuffles.
    u64 copied = 0;   // Bytes that the busiest block fetched by copies which count as no thread's reads.

    const Spread& operator[](Work work) const { return spreads.at(static_cast<std::size_t>(work)); }
    u64 traffic() const { return (*this)[Work::reads].total + (*this)[Work::writes].total; }
};

struct MeasuredWork {
    Workload load;
    std::array<StepName, work_names.size()> shown_at;  // By Work: the last such step of the busiest thread.
    std::array<ThreadId, work_names.size()> busiest;
};

// It goes through the run again.
MeasuredWork measure_work(Replay& replay);

}  // namespace warpchalk::grading
