// What the first run of a recording leaves for a Replay to find its way by.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/device/runner.hpp"
#include "sim/replay/footprint.hpp"
#include "sim/replay/step_recorder.hpp"

namespace warpchalk {

using GridsAside = std::map<u32, std::shared_ptr<const GridRun::State>>;  // By launch.

struct Checkpoint {
    StepCounts counts{};
    std::size_t next_event = 0;
    Device::Snapshot device;
    std::size_t stretch = 0;
    std::optional<GridRun::State> grid;  // Of that stretch, unless this is the start.
    GridsAside aside;
    std::size_t printed = 0;
    Footprint footprint;  // From here to the next checkpoint.
};

// What a copy of it would take.
u64 bytes_held(const GridRun::State& grid);
// Whether keeping a copy of so many bytes takes longer than executing the steps that it would save.
bool copying_costs_more(u64 bytes, u64 steps);

// Where the steps of a launch's blocks lie. Each span is for `blocks_per_span` consecutive blocks.
struct BlockSpans {
    u64 blocks_per_span = 1;
    std::vector<Span> spans;
};

struct ReplayIndex {
    Report report;
    std::string output;
    StepCounts counts{};
    bool lines_counted = true;  // Or else every count of Unit::line is meaningless.
    bool refused = false;       // The last launch ended in an instruction that we lack, a little after `counts`.
    std::map<std::size_t, Address> symbol_copies;  // Where the bytes went, by event.
    std::vector<Checkpoint> checkpoints;           // In order; the first is the start.
    std::vector<LaunchSpan> launches;
    std::vector<LaunchSpan> stretches;
    std::set<std::size_t> stretches_set_aside;     // At their ends.
    std::map<std::size_t, std::size_t> originals;  // Of the stretches that only repeat one. No checkpoint lies within.
    std::vector<BlockSpans> blocks;                // By launch.
};

// Fills all but `output`, which goes where the runner's control sends it.
void build_index(const Recording& recording, Runner& runner, u64 snapshot_interval, ReplayIndex& index);

}  // namespace warpchalk
