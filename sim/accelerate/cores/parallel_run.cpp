#include "sim/accelerate/cores/parallel_run.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>

#include "sim/accelerate/cores/on_cores.hpp"
#include "sim/accelerate/cores/troubled_end.hpp"
#include "sim/analysis/race/writable_memory.hpp"

namespace warpchalk {
namespace {

constexpr u64 instructions_in_a_slice = 1 << 17;
constexpr u64 instructions_that_repay_threads = 1 << 20;
// Claiming a line and keeping a copy of it takes about as long as this many warp instructions.
constexpr u64 instructions_per_written_line = 16;
constexpr u64 runs_per_core = 32;
// So that a run's log stays in the processor's cache.
constexpr u64 atomics_in_a_run = 1 << 10;
constexpr u64 most_logged_bytes = 64 << 20;
constexpr u64 most_printed_bytes = 64 << 20;
constexpr u16 earlier_blocks = 1;
constexpr u16 held_back_blocks = 2;
constexpr u16 first_run = 3;

// All that one core works with.
struct Core {
    Core(GridRun& whole, const Settings& settings, const TracedRun& earlier, Claims& claims,
         const OrderedUpdates& updates)
        : monitor(whole.execution().memory(), claims, updates),
          log(updates.make_log()),
          grid(whole.execution().launch(), settings, whole.execution().memory(), {}, {}),
          traces(grid, traced, earlier, monitor) {
        std::vector<Observer*> observers{&monitor};
        for (Observer* observer : whole.execution().observers())
            if (Speculation* speculation = speculation_of(observer))
                observers.push_back(forks.emplace_back(speculation->fork()).get());
        grid.execution().set_observers(std::move(observers));
        if (!updates.empty()) grid.execution().set_update_log(&log);
    }

    ClaimMonitor monitor;
    UpdateLog log;
    std::vector<std::unique_ptr<Observer>> forks;
    GridRun grid;
    u64 traced = 0;
    TracedRun traces;
    std::map<u64, std::string> output;  // By run.
};

class ParallelRun {
public:
    ParallelRun(GridRun& grid, const TracedRun& traces, const ParallelOptions& options, Claims& claims,
                OrderedUpdates& updates, u64 blocks)
        : grid_(grid),
          options_(options),
          updates_(updates),
          blocks_(blocks),
          room_to_print_(std::min(options.keeper.room_to_print(), most_printed_bytes)),
          blocks_done_(grid.state().blocks_done) {
        const auto count = static_cast<u32>(std::min<u64>(options.jobs, blocks));
        u64 atomics = 0;
        for (const Counts& counts : grid.execution().counts()) atomics += counts.global_atomic.requests;
        const u64 to_log = updates.empty() ? 0 : atomics / blocks_done_ * blocks;
        const u64 runs = std::max(count * runs_per_core, to_log / atomics_in_a_run);
        blocks_per_run_ = blocks / std::min<u64>(runs, 1 << 15) + 1;
        for (u32 core = 0; core < count; ++core)
            cores_.push_back(std::make_unique<Core>(grid, options.settings, traces, claims, updates));
    }

    // False if the speculation failed.
    bool run() {
        on_cores(cores_.size(), [&](std::size_t core) { work(*cores_[core]); });
        return !failed_;
    }

    void commit(Shortcuts& shortcuts) {
        updates_.commit();
        std::map<u64, std::string> output;
        for (const auto& core : cores_) {
            for (const auto& fork : core->forks) speculation_of(fork.get())->commit();
            grid_.absorb(core->grid);
            shortcuts.traced += core->traced;
            shortcuts.in_parallel += core->grid.state().blocks_done;
            output.merge(core->output);
        }
        for (const auto& [run, text] : output) grid_.effects().output += text;
    }

private:
    void work(Core& core) {
        try {
            while (run_next(core)) {
            }
        } catch (const std::exception&) {
            // Whatever it was, the grid will meet it again in its proper order.
            failed_ = true;
        }
    }

    bool run_next(Core& core) {
        // The core with the earliest run is not among those that wait.
        while (updates_.waiting_bytes() > most_logged_bytes) {
            if (failed_ || options_.keeper.must_stop()) return false;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        const u64 run = runs_begun_++;
        const u64 skipped = run * blocks_per_run_;
        if (skipped >= blocks_) return false;
        core.grid.confine_to(grid_.state().blocks_started + skipped, std::min(blocks_per_run_, blocks_ - skipped));
        core.monitor.begin_run(static_cast<u16>(first_run + run));
        for (const auto& fork : core.forks) speculation_of(fork.get())->begin_run();
        const GridRun::State& state = core.grid.state();
        while (state.status == GridRun::Status::running) {
            if (failed_ || options_.keeper.must_stop()) return false;
            const u64 done_before = state.blocks_done;
            core.traces.run(instructions_in_a_slice);
            if (evidence_in(core.grid.execution()) != 0 || !state.stalls.empty()) throw Misspeculation();
            if (std::span(core.log.lanes).size_bytes() > most_logged_bytes) throw Misspeculation();
            if (const std::string text = std::exchange(core.grid.effects().output, {}); !text.empty()) {
                printed_ += text.size();
                if (printed_ > room_to_print_) throw Misspeculation();
                core.output[run] += text;
            }
            blocks_done_ += state.blocks_done - done_before;
            if (std::this_thread::get_id() == caller_) options_.keeper.progress(blocks_done_);
        }
        if (state.status != GridRun::Status::finished || (!updates_.empty() && !updates_.hand_in(run, core.log)))
            throw Misspeculation();
        return true;
    }

    GridRun& grid_;
    const ParallelOptions& options_;
    OrderedUpdates& updates_;
    u64 blocks_;
    u64 room_to_print_;
    std::thread::id caller_ = std::this_thread::get_id();
    std::vector<std::unique_ptr<Core>> cores_;
    u64 blocks_per_run_ = 1;
    std::atomic<u64> runs_begun_ = 0;
    std::atomic<u64> blocks_done_;
    std::atomic<u64> printed_ = 0;
    std::atomic<bool> failed_ = false;
};

// The blocks that have run come before all others, but an analysis must still learn if a later block meets them.
bool claim_for_earlier_blocks(Claims& claims, const Execution& execution) {
    bool claimed = true;
    const auto claim = [&](Address address, u64 size, bool written) {
        const std::optional<Region> region = execution.memory().region_holding(address, size);
        claimed = claimed && region && claims.covers(region->id) &&
                  claims.claim(earlier_blocks, region->id, address - region->begin, size, written);
    };
    for (Observer* observer : execution.observers())
        if (Speculation* speculation = speculation_of(observer)) speculation->list_touched(claim);
    return claimed;
}

}  // namespace

bool repays_cores(const GridRun& grid, u32 jobs) {
    const GridRun::State& state = grid.state();
    if (jobs < 2 || !grid.is_between_blocks() || state.blocks_done == 0 || grid.blocks_left() < 2) return false;
    if (state.executed / state.blocks_done < instructions_that_repay_threads / grid.blocks_left()) return false;
    u64 written_lines = 0;
    for (const Counts& counts : grid.execution().counts())
        written_lines += counts.global_store.lines + counts.global_atomic.requests;
    return (state.executed + written_lines * instructions_per_written_line) / jobs < state.executed * 4 / 5;
}

bool run_in_parallel(GridRun& grid, const TracedRun& traces, const ParallelOptions& options, Shortcuts& shortcuts) {
    const Execution& execution = grid.execution();
    if (evidence_in(execution) != 0 || is_followed(execution)) return false;
    const race::KernelFacts facts(execution.kernel());
    const race::WritableMemory writable(execution.launch(), facts, execution.memory());
    const u64 instructions_left = grid.state().executed / grid.state().blocks_done * grid.blocks_left();
    OrderedUpdates updates(execution.memory(), [&](u32 allocation) {
        // A copy is made of all of it. The host may be watching pinned memory.
        const Allocation& array = execution.memory().allocations()[allocation];
        return !facts.has_tickets && writable.is_only_updated(allocation) && !facts.written.anywhere &&
               array.size <= instructions_left && array.kind != AllocationKind::pinned &&
               array.kind != AllocationKind::constant;
    });
    Claims claims(execution.memory(),
                  [&](u32 allocation) { return writable.has(allocation) && !updates.covers(allocation); });
    if (!claim_for_earlier_blocks(claims, execution)) return false;
    const std::optional<u64> held_back = hold_back_troubled_end(grid, claims, updates, held_back_blocks);
    if (!held_back) return false;
    ParallelRun parallel(grid, traces, options, claims, updates, grid.blocks_left() - *held_back);
    if (!parallel.run()) {
        claims.undo_writes();
        ++shortcuts.parallel_runs_undone;
        return false;
    }
    parallel.commit(shortcuts);
    return true;
}

}  // namespace warpchalk
