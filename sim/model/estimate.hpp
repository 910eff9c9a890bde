// What the timing model says of a run, as data. Times are in seconds on the machine that was simulated.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

namespace timing {
struct SmJob;
}

enum class Bottleneck : u8 {
    launch,  // The work is shorter than starting it.
    too_few_blocks,
    latency,  // No unit is busy, since all warps wait.
    issue,
    fp32,
    fp64,
    integer,
    special,
    tensor,
    shared,
    constant,
    l1,
    l2,
    dram,
    atomics,
    block_starts,  // Its blocks end faster than new ones can start.
};

enum class OccupancyLimiter : u8 { warps, blocks, registers, shared };

struct Occupancy {
    u32 registers = 0;
    u32 spill_bytes = 0;
    u32 shared_bytes = 0;  // Of a block.
    u32 blocks = 0;        // That an SM can hold.
    u32 warps = 0;
    u32 most_warps = 0;
    OccupancyLimiter limiter = OccupancyLimiter::warps;
    double waves = 0;
    bool operator==(const Occupancy&) const = default;
};

struct LevelTraffic {
    double read_bytes = 0;
    double written_bytes = 0;
    double hit_rate = 0;  // Of a cache's reads.
    double peak_bytes_per_second = 0;
    bool operator==(const LevelTraffic&) const = default;
};

// A multiply-add counts as two.
struct Operations {
    double count = 0;
    double peak_per_second = 0;
    bool operator==(const Operations&) const = default;
};

struct LineTime {
    SourceLine where;  // Its column is 0.
    double seconds = 0;
    bool operator==(const LineTime&) const = default;
};

// What a warp does in one cycle.
enum class WarpState : u8 { absent, issuing, ready, result, global_memory, shared_memory, barrier, busy_unit };

// A warp's cycles from `first_cycle` up to its next stretch.
struct WarpStretch {
    u32 first_cycle = 0;
    WarpState state = WarpState::absent;
    Pc pc = 0;  // Of the PTX instruction that it issues, or waits to.
    SourceLine where;
    std::string_view opcode;  // Of the machine instruction: "LDG".
    SourceLine cause;         // Of the instruction whose result it waits for.
    bool operator==(const WarpStretch&) const = default;
};

struct WarpLife {
    u64 block = 0;
    u32 warp = 0;
    u32 scheduler = 0;
    std::vector<WarpStretch> stretches;
    bool operator==(const WarpLife&) const = default;
};

// The first cycles of one SM.
struct SchedulerSample {
    u32 schedulers = 0;
    u32 cycles = 0;
    std::vector<WarpLife> warps;
    std::shared_ptr<const timing::SmJob> job;  // What it was made from, for `sample_with_warps`.

    bool operator==(const SchedulerSample& other) const {
        return schedulers == other.schedulers && cycles == other.cycles && warps == other.warps;
    }
};

// What the model gives once one cost is taken away.
enum class Cure : u8 {
    coalesce,
    unconflict,
    converge,
    fill_machine,
    full_occupancy,
    no_spills,
    spread_atomics,
    use_float
};

struct Saving {
    Cure cure = Cure::coalesce;
    SourceLine where;  // Unknown for the kernel as a whole.
    double seconds = 0;
    bool operator==(const Saving&) const = default;
};

struct KernelEstimate {
    std::string lacks;   // If not empty, there is no estimate, and this sentence says why.
    double seconds = 0;  // From the first block's start to the last one's end, without the cost of launching.
    double cycles = 0;
    double share_of_machine = 1;  // That it fills, which kernels of other streams cannot use meanwhile.
    Bottleneck bottleneck = Bottleneck::launch;
    double bottleneck_use = 0;  // The share of its peak.
    double machine_instructions = 0;
    double asked_bytes = 0;  // Of global memory, lane by lane.
    Occupancy residency;
    Operations fp32, fp64, tensor;
    LevelTraffic shared, l1, l2, dram;
    std::vector<LineTime> lines;  // In source order. They add up to `seconds`.
    std::vector<Saving> savings;
    SchedulerSample sample;  // Only where RunControl asks for it.
    bool operator==(const KernelEstimate&) const = default;
};

enum class WorkKind : u8 { kernel, copy_in, copy_out, copy_within, fill, migration, library };

// When a GPU would do one operation.
struct TimedWork {
    WorkKind kind = WorkKind::kernel;
    u64 operation = 0;  // As in a MissingWait.
    StreamId stream = no_stream;
    std::optional<u32> launch;
    u64 bytes = 0;
    SourceLine where;
    double start = 0;
    double end = 0;
    double issued = 0;  // When the host's call began. The host's own code is taken to cost nothing.
    bool operator==(const TimedWork&) const = default;
};

struct Timeline {
    std::vector<TimedWork> work;  // As it was issued.
    bool operator==(const Timeline&) const = default;
};

}  // namespace warpchalk
