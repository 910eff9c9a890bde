#include "sim/accelerate/cores/troubled_end.hpp"

#include <algorithm>

#include "sim/as_written/trial.hpp"

namespace warpchalk {
namespace {

// They are run twice, on one core.
constexpr u64 blocks_for_each_held_back = 32;
// A trial heeds no time limit. So a block gets at most so many times the mean of those that have run, and so much in
// all.
constexpr u64 means_for_a_block = 16;
constexpr u64 most_instructions_tried = u64{1} << 26;

struct TroubleSensor final : FaultGuard {
    TroubleSensor() : FaultGuard(0) {}

    void on_unseen_read(Address /*address*/, u64 /*bytes*/) override {}
    void on_print() override {}
    void give_up() override { has_sign = true; }

    bool has_sign = false;
};

struct TolerantMonitor final : ClaimMonitor {
    using ClaimMonitor::ClaimMonitor;

    void give_up() override {}
};

// False unless they come to their ends.
bool try_last_blocks(const GridRun& grid, u64 count, Observer& observer) {
    const Launch& launch = grid.execution().launch();
    Trial trial(launch, grid.execution().memory(), {&observer});
    trial.turn_to(launch.grid.count() - count, count);
    const u64 mean = grid.state().executed / grid.state().blocks_done;
    trial.run(std::min(count * means_for_a_block * mean, most_instructions_tried));
    return trial.finished();
}

}  // namespace

std::optional<u64> hold_back_troubled_end(const GridRun& grid, Claims& claims, const OrderedUpdates& updates, u16 run) {
    const Dim3 extent = grid.execution().launch().grid;
    const u64 count = extent.count() > extent.x ? extent.x : 1;
    TroubleSensor sensor;
    if (grid.blocks_left() < count * blocks_for_each_held_back || !try_last_blocks(grid, 1, sensor) || !sensor.has_sign)
        return 0;
    TolerantMonitor monitor(grid.execution().memory(), claims, updates);
    monitor.begin_run(run);
    try {
        return try_last_blocks(grid, count, monitor) ? std::optional(count) : std::nullopt;
    } catch (const Misspeculation&) {
        return std::nullopt;
    }
}

}  // namespace warpchalk
