#include "sim/timing/sm_run.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "sim/timing/memory_queues.hpp"
#include "sim/timing/warp_diary.hpp"

namespace warpchalk::timing {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
// The accesses that a scheduler may have issued, and that wait for their turn.
constexpr std::size_t accesses_queued = 4;
constexpr std::size_t words_watched = 8;

// On values, so that it is one instruction and no branch: which is later cannot be foreseen.
constexpr double later(double a, double b) {
    return a > b ? a : b;
}

// The first of the earliest, likewise. No time is negative, so their bits have their order.
struct Earliest {
    u64 bits = std::bit_cast<u64>(never);
    std::size_t index = 0;

    void offer(double time, std::size_t its_index) {
        const auto offered = std::bit_cast<u64>(time);
        index ^= (index ^ its_index) & (std::size_t{0} - static_cast<std::size_t>(offered < bits));
        bits = offered < bits ? offered : bits;
    }
};

// When something is due, and the instruction that it is due from.
struct Due {
    double time = 0;
    u32 cause = 0;
    WarpState state = WarpState::result;
};

struct RunningWarp {
    const Step* next = nullptr;
    const Step* end = nullptr;
    Due ready;
    std::array<Due, no_scoreboard + 1> scoreboards{};
    Due place_free;         // The last write of the block before, which kept it from starting.
    Due loads;              // They come back in order.
    double loads_miss = 0;  // How likely it is that one of those on their way waits for DRAM.
    std::vector<double> copy_groups;
    u32 place = 0;
    u32 scheduler = 0;
    u32 diary = 0;
    bool at_barrier = false;
};

// All that a scheduler looks at to choose a warp.
struct Candidate {
    double ready = 0;
    u32 warp = 0;
    Unit unit = Unit::control;
};

struct Scheduler {
    std::vector<Candidate> warps;  // The oldest is first.
    std::array<double, unit_count> unit_free{};
    std::array<double, 2> register_bank_free{};
    std::array<double, accesses_queued> queued{};  // When the latest accesses leave its queue.
    std::size_t accesses = 0;
    double free = 0;
    double issued_at = 0;
    u32 latest_warp = ~u32{0};
    std::size_t latest = 0;  // Its place in `warps`, if it is still there.
    // What it will do next.
    std::size_t chosen = 0;
    double time = never;

    double earliest(const Candidate& warp) const {
        return later(later(warp.ready, unit_free[static_cast<std::size_t>(warp.unit)]), free);
    }

    // It stays with a warp for as long as that can go on, and then takes the oldest that can.
    void choose() {
        if (latest < warps.size() && earliest(warps[latest]) <= free) {
            chosen = latest;
            time = free;
            return;
        }
        Earliest first;
        for (std::size_t i = 0; i < warps.size(); ++i) first.offer(earliest(warps[i]), i);
        chosen = first.index;
        time = std::bit_cast<double>(first.bits);
    }
};

struct HotWord {
    u16 word = 0;
    double free = 0;
};

// Of a resident block.
struct Place {
    u32 warps = 0;
    u32 live = 0;
    u32 arrived = 0;
    double arrivals_counted = 0;
    double ends = 0;
    Due last_write;
    std::array<HotWord, words_watched> words{};
};

class Sm {
public:
    Sm(const SmJob& job, std::span<const BlockTurn> blocks, u32 resident, WarpDiary* diary, bool at_once)
        : job_(job),
          timing_(timing_of(*job.workload->machine)),
          blocks_(blocks),
          in_block_(job.workload->warps_in_block),
          diary_(diary),
          memory_(job),
          schedulers_(timing_.sm.schedulers),
          places_(std::min<std::size_t>(resident, blocks.size())),
          warps_(places_.size() * in_block_) {
        result_.by_instruction.resize(job.instructions.size());
        result_.passed_on.resize(job.instructions.size());
        for (u32 place = 0; place < places_.size(); ++place) {
            if (at_once) next_start_ = 0;
            start_block(place, 0);
        }
    }

    SmResult run(double until) {
        while (true) {
            Earliest first;
            for (std::size_t i = 0; const Scheduler& one : schedulers_) first.offer(one.time, i++);
            Scheduler& scheduler = schedulers_[first.index];
            if (scheduler.time >= until) break;
            issue(scheduler);
            scheduler.choose();
        }
        if (diary_ != nullptr)
            for (const Scheduler& scheduler : schedulers_)
                for (const Candidate& candidate : scheduler.warps) note_wait(scheduler, candidate, until);
        std::ranges::sort(result_.block_ends);
        result_.cycles = std::max(result_.block_ends.empty() ? 0 : result_.block_ends.back(), memory_.drained());
        return std::move(result_);
    }

private:
    void start_block(u32 place, double earliest) {
        const BlockTurn& block = blocks_[started_++];
        const double start = std::max(earliest, next_start_);
        next_start_ = start + timing_.sm.block_interval;
        const Due last_write = places_[place].last_write;
        places_[place] = {.warps = block.warps, .ends = start};
        for (u32 i = 0; i < block.warps; ++i) {
            const std::vector<Step>& steps = block.work->warps[i];
            const u32 index = place * in_block_ + i;
            RunningWarp& warp = warps_[index];
            warp = {.next = steps.data(),
                    .end = steps.data() + steps.size(),
                    .ready = {start, steps[0].instruction},
                    .place_free = last_write,
                    .place = place,
                    .scheduler = index % timing_.sm.schedulers};
            if (diary_ != nullptr) warp.diary = diary_->begin_warp(started_ - 1, i, warp.scheduler, start);
            schedulers_[warp.scheduler].warps.push_back({start, index, job_.instructions[steps[0].instruction].unit});
            ++places_[place].live;
        }
        for (Scheduler& scheduler : schedulers_) scheduler.choose();
    }

    void note_wait(const Scheduler& scheduler, const Candidate& candidate, double until) {
        const RunningWarp& warp = warps_[candidate.warp];
        diary_->wait(warp.diary, warp.next->instruction,
                     {.state = warp.at_barrier ? WarpState::barrier : warp.ready.state,
                      .cause = warp.ready.cause,
                      .ready = candidate.ready,
                      .unit_free = scheduler.unit_free[static_cast<std::size_t>(candidate.unit)],
                      .until = until});
    }

    void issue(Scheduler& scheduler) {
        const double now = scheduler.time;
        Candidate& candidate = scheduler.warps[scheduler.chosen];
        RunningWarp& warp = warps_[candidate.warp];
        if (diary_ != nullptr) {
            note_wait(scheduler, candidate, now);
            diary_->issue(warp.diary, warp.next->instruction, now, warp.next + 1 == warp.end);
        }
        const Step step = *warp.next++;
        const TimedInstruction& instruction = job_.instructions[step.instruction];
        ++result_.steps;
        const std::array blamed{step.instruction, warp.ready.cause};
        const auto waited = static_cast<u32>(now > scheduler.free) & static_cast<u32>(warp.ready.time >= now);
        result_.by_instruction[blamed[waited]] += now - scheduler.issued_at;
        const Due& holder = atomics_.time > warp.place_free.time ? atomics_ : warp.place_free;
        if (holder.time > scheduler.free) pass_on(blamed[waited], holder, scheduler.free, now);
        take_unit(scheduler, instruction, candidate.warp, now);

        warp.ready = {now + instruction.stall, step.instruction};
        if (step.access != no_access || instruction.role != Role::compute || instruction.on_result != no_scoreboard ||
            instruction.on_read != no_scoreboard)
            begin_slow_work(scheduler, warp, step, now);

        if (warp.next == warp.end) return end_warp(scheduler, warp, now);
        if (warp.next->instruction != step.instruction + 1) {
            warp.ready.time = std::max(warp.ready.time, now + timing_.sm.branch_latency);
            scheduler.unit_free[static_cast<std::size_t>(Unit::control)] = now + timing_.sm.taken_branch_interval;
        }
        const TimedInstruction& next = job_.instructions[warp.next->instruction];
        for (const u32 scoreboard : Lanes{next.awaits})
            if (warp.scoreboards[scoreboard].time > warp.ready.time) warp.ready = warp.scoreboards[scoreboard];
        candidate.ready = warp.ready.time;
        candidate.unit = next.unit;
        if (instruction.role == Role::barrier) arrive(candidate, warp, step.instruction, now);
    }

    // Nothing waits for a write's result, so its cost shows only in what it holds up.
    void pass_on(u32 blamed, const Due& holder, double idle_since, double now) {
        const double cycles = (std::min(now, holder.time) - idle_since) * job_.workload->uses[blamed].stands_for;
        result_.passed_on[blamed] -= cycles;
        result_.passed_on[holder.cause] += cycles;
    }

    void begin_slow_work(Scheduler& scheduler, RunningWarp& warp, Step step, double now) {
        const TimedInstruction& instruction = job_.instructions[step.instruction];
        Due result{now + instruction.latency, step.instruction};
        double sources_read = now + std::min<double>(instruction.latency, timing_.sm.source_read_latency);
        if (step.access != no_access) sources_read += access(scheduler, warp, step, result, now) - now;
        if (instruction.role == Role::commit_copies) warp.copy_groups.push_back(warp.loads.time);
        if (instruction.role == Role::await_copies) await_copies(warp, instruction.groups_left);
        set_scoreboard(warp.scoreboards[instruction.on_result], result);
        set_scoreboard(warp.scoreboards[instruction.on_read], {sources_read, step.instruction});
    }

    static void set_scoreboard(Due& scoreboard, const Due& due) {
        if (due.time > scoreboard.time) scoreboard = due;
    }

    // Each bank of registers gives one a cycle. What a warp has marked for reuse is kept only until another issues.
    static void take_unit(Scheduler& scheduler, const TimedInstruction& instruction, u32 warp, double now) {
        const std::array reads = std::array{instruction.reads, instruction.fresh_reads}[scheduler.latest_warp == warp];
        scheduler.free = now + instruction.slots;
        for (std::size_t bank = 0; bank < reads.size(); ++bank) {
            double& free = scheduler.register_bank_free[bank];
            free = later(free, now) + reads[bank];
            scheduler.free = later(scheduler.free, free - register_reads_ahead);
        }
        scheduler.unit_free[static_cast<std::size_t>(instruction.unit)] = now + instruction.interval;
        scheduler.issued_at = now;
        scheduler.latest = scheduler.chosen;
        scheduler.latest_warp = warp;
    }

    // Gives the time at which it leaves the scheduler's queue.
    double access(Scheduler& scheduler, RunningWarp& warp, Step step, Due& result, double now) {
        const TimedInstruction& instruction = job_.instructions[step.instruction];
        const Demand& demand = job_.demands[step.access];
        const MemoryQueues::Served served = memory_.serve(demand, now);
        double& unit_free = scheduler.unit_free[static_cast<std::size_t>(instruction.unit)];
        if (instruction.unit == Unit::constant) {
            unit_free = std::max(unit_free, served.taken);
        } else {
            scheduler.queued[scheduler.accesses++ % accesses_queued] = served.taken;
            unit_free = std::max(unit_free, scheduler.queued[scheduler.accesses % accesses_queued]);
        }
        result.time = served.done + instruction.latency;
        Place& place = places_[warp.place];
        if (demand.route == Route::shared) {
            result.state = WarpState::shared_memory;
            if (demand.retries != 0) result.time = take_turns(place, demand, now, result.time);
        } else if (demand.route == Route::cached) {
            result.state = WarpState::global_memory;
            if (demand.kind == AccessKind::load) add_load(warp, demand, served.dram_delay, result, now);
            if (demand.kind != AccessKind::load) set_scoreboard(place.last_write, {served.sent, step.instruction});
            set_scoreboard(atomics_, {served.held_until, step.instruction});
        }
        place.ends = std::max(place.ends, served.sent);
        return served.taken;
    }

    // Loads that are on their way together are there when the slowest is.
    void add_load(RunningWarp& warp, const Demand& demand, double dram_delay, Due& result, double now) const {
        const MemoryTiming& memory = timing_.memory;
        if (warp.loads.time <= now + memory.l2_latency) warp.loads_miss = 0;
        if (demand.leaves_sm) {
            const double only_others_miss = warp.loads_miss * (1 - demand.dram_wait);
            const double both_miss = warp.loads_miss * demand.dram_wait;
            result.time += only_others_miss * (memory.dram_latency + dram_delay - memory.l2_latency) +
                           both_miss * memory.dram_latency_spread / 2;
            warp.loads_miss = demand.dram_wait + only_others_miss;
        }
        result.time = std::max(result.time, warp.loads.time);
        warp.loads = result;
    }

    // One lane at a time gets its sum into a word, whichever warp of the block it is of.
    double take_turns(Place& place, const Demand& demand, double now, double done) const {
        HotWord& hot = place.words[demand.word % words_watched];
        const double start = hot.word == demand.word ? std::max(hot.free, now) : now;
        hot = {demand.word, start + demand.retries * timing_.atomics.shared_retry_interval};
        return std::max(done, hot.free);
    }

    static void await_copies(RunningWarp& warp, std::size_t groups_left) {
        if (warp.copy_groups.size() <= groups_left) return;
        const auto kept = warp.copy_groups.end() - static_cast<std::ptrdiff_t>(groups_left);
        if (kept[-1] > warp.ready.time) warp.ready = {kept[-1], warp.loads.cause, WarpState::global_memory};
        warp.copy_groups.erase(warp.copy_groups.begin(), kept);
    }

    // The SM counts one arrival at a time.
    void arrive(Candidate& candidate, RunningWarp& warp, u32 instruction, double now) {
        Place& place = places_[warp.place];
        place.arrivals_counted = memory_.count_arrival(timing_.sm.barrier_latency_per_warp, now);
        ++place.arrived;
        warp.at_barrier = true;
        candidate.ready = never;
        release_if_all_arrived(warp.place, instruction, now);
    }

    void release_if_all_arrived(u32 index, u32 instruction, double now) {
        Place& place = places_[index];
        if (place.arrived == 0 || place.arrived < place.live) return;
        place.arrived = 0;
        const Due release{std::max(place.arrivals_counted, now) + timing_.sm.barrier_latency, instruction,
                          WarpState::barrier};
        for (Scheduler& scheduler : schedulers_) {
            for (Candidate& candidate : scheduler.warps) {
                RunningWarp& warp = warps_[candidate.warp];
                if (warp.place != index) continue;
                warp.at_barrier = false;
                if (release.time > warp.ready.time) warp.ready = release;
                candidate.ready = warp.ready.time;
            }
            scheduler.choose();
        }
    }

    void end_warp(Scheduler& scheduler, const RunningWarp& warp, double now) {
        const u32 index = warp.place;
        scheduler.warps.erase(scheduler.warps.begin() + static_cast<std::ptrdiff_t>(scheduler.chosen));
        scheduler.latest = scheduler.warps.max_size();
        Place& place = places_[index];
        place.ends = std::max(place.ends, now + 1);
        if (--place.live != 0) return release_if_all_arrived(index, warp.ready.cause, now);
        result_.block_ends.push_back(place.ends);
        if (started_ < blocks_.size())
            start_block(index, place.ends + timing_.sm.block_latency + timing_.sm.block_latency_per_warp * place.warps);
    }

    static constexpr double register_reads_ahead = 1;

    const SmJob& job_;
    const MachineTiming& timing_;
    std::span<const BlockTurn> blocks_;
    u32 in_block_;
    WarpDiary* diary_;
    MemoryQueues memory_;
    std::vector<Scheduler> schedulers_;
    std::vector<Place> places_;
    std::vector<RunningWarp> warps_;
    std::size_t started_ = 0;
    double next_start_ = 0;
    Due atomics_;  // Until when their queue holds up the way out of the SM.
    SmResult result_;
};

}  // namespace

SmResult run_sm(const SmJob& job, std::span<const BlockTurn> blocks, u32 resident) {
    return Sm(job, blocks, resident, nullptr, false).run(never);
}

SchedulerSample watch_sm(const SmJob& job, std::span<const BlockTurn> blocks, u32 resident, bool at_once) {
    WarpDiary diary(job);
    Sm(job, blocks, resident, &diary, at_once).run(diary.last_cycle());
    return diary.finish();
}

}  // namespace warpchalk::timing
