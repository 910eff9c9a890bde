// Barriers that some threads of a block miss. Those that name a count of threads are the writer's own affair.
#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/call_places.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/analysis/sync/missed_code.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

// Some lanes that wait at a barrier.
struct Waiters {
    u32 warp = 0;
    LaneMask lanes = 0;
    Pc pc = 0;  // In the user's code.
    Pc in_kernel = 0;
    u64 instruction = 0;
    u32 place = 0;  // As CallPlaces numbers it.
};

struct BlockState {
    std::vector<Waiters> waiting;
    std::vector<ExitedLanes> departed;
    bool scattered = false;  // They do not all wait at one instruction.
    bool diverged = false;   // From then on, its threads are out of step at every barrier.
    u64 barriers_passed = 0;
};

// Who came, in the first block where a barrier was missed.
struct MissedBarrier {
    Occurrence waiter;
    ThreadSet came;
    ThreadSet absent;
    Pc absent_at = 0;
    std::vector<SourceLine> absent_callers;
    bool absent_wait = false;  // At another barrier; otherwise they went on to the end.
    bool in_loop = false;
    u64 barriers_passed = 0;
    ThreadSet absent_in_grid;
    u64 blocks = 0;
};

// "threads 96 to 127", numbered within their block.
std::string block_threads_text(const Launch& launch, const ThreadSet& threads) {
    ThreadSet renumbered;
    for (const auto& [warp, lanes] : threads.warps()) renumbered.add(0, warp.second, lanes);
    return fmt::format("{} {}", threads.count() == 1 ? "thread" : "threads", listed(renumbered.ranges(launch, 5)));
}

std::string barrier_advice(const MissedBarrier& missed) {
    const std::string rule = "Every thread of a block must come to the same __syncthreads(), equally often. ";
    if (missed.in_loop || missed.barriers_passed != 0)
        return rule +
               "Keep the barrier outside any `if` that depends on the thread. If it is in a loop, let all threads make "
               "the same number of trips, and put an `if` round the work alone.";
    return rule + "Close the `if` before the barrier and, if need be, open it again afterwards.";
}

Finding barrier_finding(const Launch& launch, const MissedBarrier& missed) {
    Finding finding = finding_about(FindingKind::barrier_divergence, launch, missed.waiter, missed.absent_in_grid);
    const std::string absent = block_threads_text(launch, missed.absent);
    const bool one = missed.absent.count() == 1;
    finding.message =
        fmt::format("Only {} of the {} threads of block {} {} to this barrier: {}. {} {} it.", missed.came.count(),
                    launch.block.count(), index_text(missed.waiter.thread.block, launch.grid),
                    missed.came.count() == 1 ? "comes" : "come", block_threads_text(launch, missed.came),
                    capitalised(absent), one ? "misses" : "miss");
    if (launch.block.count() != launch.block.x)
        finding.details.emplace_back("Threads are numbered through their block, with x counting fastest.");
    if (missed.barriers_passed != 0)
        finding.details.push_back(
            fmt::format("Before this, the block got through {} together.", counted(missed.barriers_passed, "barrier")));
    if (missed.blocks > 1)
        finding.details.push_back(fmt::format("Threads miss it in {}.", counted(missed.blocks, "block")));
    finding.related.push_back(
        {.where = launch.kernel->info[missed.absent_at].where,
         .message = missed.absent_wait
                        ? fmt::format("{} {} at this other barrier instead.", absent, one ? "waits" : "wait")
                        : fmt::format("{} {} on to here without it.", absent, one ? "goes" : "go"),
         .thread = missed.absent.first(launch),
         .callers = missed.absent_callers});
    finding.advice = barrier_advice(missed);
    return finding;
}

class BarrierDivergence : public Observer {
public:
    BarrierDivergence(const Launch& launch, const GlobalMemory& /*memory*/)
        : Observer(kernel_has(*launch.kernel, OpKind::barrier) ? synchronisation | blocks : 0),
          launch_(launch),
          info_(launch.kernel->info),
          code_(launch),
          places_(*launch.kernel) {}

    void on_block_start(const BlockEvent& block) override {
        if (block.place >= states_.size()) states_.resize(block.place + 1);
        BlockState& state = states_[block.place];
        state.waiting.clear();
        state.scattered = false;
        state.departed.clear();
        state.diverged = false;
        state.barriers_passed = 0;
    }

    void on_barrier_arrival(const WarpView& warp, const BarrierArrival& arrival) override {
        const Pc pc = warp.pc();
        if (arrival.barrier != 0 || info_[pc].read_as(OperandRole::thread_count) != nullptr) return;
        BlockState& state = states_[warp.place()];
        const StepName step = warp.step();
        Waiters& came = state.waiting.emplace_back(
            Waiters{step.warp, arrival.lanes, pc, pc, step.instruction, places_.at(warp, pc)});
        if (info_[pc].function != 0) {
            came.pc = warp.user_pc();
            came.in_kernel = pc_in_kernel(warp);
        }
        state.scattered =
            state.scattered || came.pc != state.waiting.front().pc || came.place != state.waiting.front().place;
    }

    void on_exit(const WarpView& warp, const Exit& exit) override {
        states_[warp.place()].departed.emplace_back(warp, exit);
    }

    void on_barrier_release(const WarpView& warp, u32 barrier) override {
        BlockState& state = states_[warp.place()];
        if (barrier != 0 || state.waiting.empty()) return;
        if (!state.diverged && (state.scattered || !state.departed.empty())) check_arrivals(warp.block(), state);
        state.waiting.clear();
        state.scattered = false;
        ++state.barriers_passed;
    }

    u64 evidence() const {
        u64 total = 0;
        for (const auto& [line_id, missed] : missed_) total += missed.blocks;
        return total;
    }

    void report(Findings& findings) const {
        for (const auto& [line_id, missed] : missed_) {
            const Finding bare = finding_about(FindingKind::barrier_divergence, launch_, missed.waiter, {});
            findings.add(findings.needs_words(bare) ? barrier_finding(launch_, missed) : bare,
                         {FindingKind::race, FindingKind::uninitialized});
        }
    }

private:
    // Unrolling copies a barrier, and the copies are still one barrier. Two calls of a function are two.
    bool is_same_barrier(const Waiters& a, const Waiters& b) const {
        return a.place == b.place && info_[a.pc].where == info_[b.pc].where;
    }

    const Waiters& earliest_barrier(const BlockState& state) {
        const Waiters* earliest = &state.waiting.front();
        for (const Waiters& other : state.waiting) {
            if (is_same_barrier(other, *earliest)) continue;
            const bool one_function = places_.calls(other.place) == places_.calls(earliest->place);
            if (one_function ? code_.comes_first(other.pc, earliest->pc)
                             : code_.comes_first(other.in_kernel, earliest->in_kernel))
                earliest = &other;
        }
        return *earliest;
    }

    void check_arrivals(u64 block, BlockState& state) {
        const Waiters& first = earliest_barrier(state);
        MissedBarrier missed{.barriers_passed = state.barriers_passed};
        for (const ExitedLanes& gone : state.departed) {
            const std::optional<Pc> later = code_.ran_past(first.in_kernel, gone.way);
            if (!later) continue;
            missed.absent.add(block, gone.warp, gone.lanes);
            missed.absent_at = *later;
            missed.absent_callers =
                callers_of(*launch_.kernel, std::array{StackFrame{.pc = *later}}, info_[*later].where);
        }
        for (const Waiters& other : state.waiting) {
            if (is_same_barrier(other, first)) continue;
            missed.absent.add(block, other.warp, other.lanes);
            missed.absent_at = other.pc;
            missed.absent_callers = places_.callers(other.place);
            missed.absent_wait = true;
        }
        if (missed.absent.empty() || !info_[first.pc].where.known()) return;

        state.diverged = true;
        for (const Waiters& other : state.waiting)
            if (is_same_barrier(other, first)) missed.came.add(block, other.warp, other.lanes);
        missed.waiter = {launch_.thread(block, first.warp, lowest_lane(first.lanes)),
                         {launch_.index, block, first.warp, first.instruction},
                         info_[first.pc].where,
                         places_.callers(first.place)};
        missed.in_loop = code_.is_in_loop(first.pc) || code_.is_in_loop(first.in_kernel);
        MissedBarrier& earliest = missed_.try_emplace(info_[first.pc].line_id, missed).first->second;
        earliest.absent_in_grid.merge(missed.absent);
        ++earliest.blocks;
    }

    const Launch& launch_;
    const std::vector<OpInfo>& info_;
    MissedCode code_;
    CallPlaces places_;
    std::map<u32, MissedBarrier> missed_;  // By line.
    std::vector<BlockState> states_;       // By place.
};

}  // namespace

std::unique_ptr<Analysis> make_barrier_divergence(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<ControlFlowOnly<BarrierDivergence>>>(memory);
}

}  // namespace warpchalk
