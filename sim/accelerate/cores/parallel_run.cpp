#include "sim/accelerate/cores/parallel_run.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

#include "sim/accelerate/cores/claims.hpp"
#include "sim/accelerate/cores/on_cores.hpp"
#include "sim/analysis/race/writable_memory.hpp"

namespace warpchalk {
namespace {

constexpr u64 instructions_in_a_slice = 1 << 17;
constexpr u64 instructions_that_repay_threads = 1 << 20;
// Claiming a line and keeping a copy of it takes about as long as this many warp instructions.
constexpr u64 instructions_per_written_line = 16;
constexpr u64 runs_per_core = 32;
constexpr u16 earlier_blocks = 1;
constexpr u16 first_run = 2;

struct Misspeculation : std::exception {};

// Ends the speculation at the first sign that it is wrong, before any byte moves.
class ClaimMonitor final : public FaultGuard {
public:
    explicit ClaimMonitor(Claims& claims) : FaultGuard(accesses | blocks), claims_(claims) {}

    void begin_run(u16 run) { run_ = run; }

    bool wants(const Region& region, AccessKind kind) const override {
        return region.space == Space::global && (kind != AccessKind::load || claims_.covers(region.id));
    }

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        if (!wants(access.region, access.kind)) return;
        const u32 allocation = access.region.id;
        if (!claims_.covers(allocation)) throw Misspeculation();
        const bool writes = access.kind != AccessKind::load;
        access.for_each_stretch([&](u64 offset, u64 size) {
            if (!claims_.claim(run_, allocation, offset, size, writes)) throw Misspeculation();
            if (writes) claims_.back_up(allocation, offset, size);
        });
    }

    // A second resident block means that the first waits for it.
    void on_block_start(const BlockEvent& block) override {
        if (block.place != 0) throw Misspeculation();
    }

private:
    void give_up() override { throw Misspeculation(); }

    Claims& claims_;
    u16 run_ = 0;
};

// All that one core works with.
struct Core {
    Core(GridRun& whole, const Settings& settings, const TracedRun& earlier, Claims& claims)
        : monitor(claims),
          grid(whole.execution().launch(), settings, whole.execution().memory(), {}, {}),
          traces(grid, traced, earlier, monitor) {
        std::vector<Observer*> observers{&monitor};
        for (Observer* observer : whole.execution().observers())
            if (Speculation* speculation = speculation_of(observer))
                observers.push_back(forks.emplace_back(speculation->fork()).get());
        grid.execution().set_observers(std::move(observers));
    }

    ClaimMonitor monitor;
    std::vector<std::unique_ptr<Observer>> forks;
    GridRun grid;
    u64 traced = 0;
    TracedRun traces;
};

class ParallelRun {
public:
    ParallelRun(GridRun& grid, const TracedRun& traces, const ParallelOptions& options, Claims& claims)
        : grid_(grid), options_(options), blocks_done_(grid.state().blocks_done) {
        const auto count = static_cast<u32>(std::min<u64>(options.jobs, grid.blocks_left()));
        blocks_per_run_ = grid.blocks_left() / std::min<u64>(count * runs_per_core, 1 << 15) + 1;
        for (u32 core = 0; core < count; ++core)
            cores_.push_back(std::make_unique<Core>(grid, options.settings, traces, claims));
    }

    // False if the speculation failed.
    bool run() {
        on_cores(cores_.size(), [&](std::size_t core) { work(*cores_[core]); });
        return !failed_;
    }

    void commit(Shortcuts& shortcuts) {
        for (const auto& core : cores_) {
            for (const auto& fork : core->forks) speculation_of(fork.get())->commit();
            grid_.absorb(core->grid);
            shortcuts.traced += core->traced;
            shortcuts.in_parallel += core->grid.state().blocks_done;
        }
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
        const u64 run = runs_begun_++;
        const u64 skipped = run * blocks_per_run_;
        if (skipped >= grid_.blocks_left()) return false;
        core.grid.confine_to(grid_.state().blocks_started + skipped,
                             std::min(blocks_per_run_, grid_.blocks_left() - skipped));
        core.monitor.begin_run(static_cast<u16>(first_run + run));
        for (const auto& fork : core.forks) speculation_of(fork.get())->begin_run();
        const GridRun::State& state = core.grid.state();
        while (state.status == GridRun::Status::running) {
            if (failed_ || options_.watchdog.must_stop()) return false;
            const u64 done_before = state.blocks_done;
            core.traces.run(instructions_in_a_slice);
            if (evidence_in(core.grid.execution()) != 0 || !state.stalls.empty()) throw Misspeculation();
            blocks_done_ += state.blocks_done - done_before;
            if (std::this_thread::get_id() == caller_) options_.watchdog.progress(blocks_done_);
        }
        if (state.status != GridRun::Status::finished) throw Misspeculation();
        return true;
    }

    GridRun& grid_;
    const ParallelOptions& options_;
    std::thread::id caller_ = std::this_thread::get_id();
    std::vector<std::unique_ptr<Core>> cores_;
    u64 blocks_per_run_ = 1;
    std::atomic<u64> runs_begun_ = 0;
    std::atomic<u64> blocks_done_;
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
        written_lines += counts.global_store.lines + counts.global_atomic.lines;
    return (state.executed + written_lines * instructions_per_written_line) / jobs < state.executed * 4 / 5;
}

bool run_in_parallel(GridRun& grid, const TracedRun& traces, const ParallelOptions& options, Shortcuts& shortcuts) {
    const Execution& execution = grid.execution();
    if (evidence_in(execution) != 0 || is_followed(execution)) return false;
    const race::KernelFacts facts(execution.kernel());
    const race::WritableMemory writable(execution.launch(), facts, execution.memory());
    Claims claims(execution.memory(), [&](u32 allocation) { return writable.has(allocation); });
    if (!claim_for_earlier_blocks(claims, execution)) return false;
    ParallelRun parallel(grid, traces, options, claims);
    if (!parallel.run()) {
        claims.undo_writes();
        ++shortcuts.parallel_runs_undone;
        return false;
    }
    parallel.commit(shortcuts);
    return true;
}

}  // namespace warpchalk
