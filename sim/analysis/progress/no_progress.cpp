#include "sim/analysis/progress/no_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/analysis/flow/loops.hpp"
#include "sim/analysis/progress/look_ahead.hpp"
#include "sim/base/text.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// A loop that every warp has gone round this often is taken for the long one, and not a loop inside it.
constexpr u64 trips_of_a_long_loop = 256;
constexpr std::size_t most_waiting_places = 4;

enum class Standstill : u8 { looping, at_barrier, at_warp_sync, at_join };

struct StuckThreads {
    ThreadSet threads;
    bool polls = false;  // Their loop waits for memory to change.
    std::vector<SourceLine> callers;
};

// Finds the loop that holds lanes up, wherever in it they happen to be.
class LongLoops {
public:
    LongLoops(const Launch& launch, const GridRun& grid)
        : kernel_(*launch.kernel),
          counts_(grid.execution().counts()),
          loops_(loops_of(kernel_)),
          warps_(std::max<u64>(grid.state().blocks_started, 1) * launch.machine().warps_in(launch.block)) {}

    // Null if the instruction is in no loop. With `surely`, also if its loops have made only a few trips.
    const Loop* around(Pc pc, bool surely, u32 calls_left = 8) const {
        const Loop* innermost = nullptr;
        if (const std::optional<Pc> call = busiest_call_of(kernel_.info[pc].function); call && calls_left != 0) {
            if (const Loop* outer = around(*call, true, calls_left - 1)) return outer;
        }
        for (const Loop& loop : loops_) {
            if (!loop.body[pc] || !loop.where.known()) continue;
            if (!loop.has_exit || trips_of(loop) / warps_ >= trips_of_a_long_loop) return &loop;
            innermost = &loop;
        }
        return surely ? nullptr : innermost;
    }

    // Null if none has made a trip.
    const Loop* busiest() const {
        const Loop* found = nullptr;
        for (const Loop& loop : loops_)
            if (loop.where.known() && trips_of(loop) > (found != nullptr ? trips_of(*found) : 0)) found = &loop;
        return found;
    }

private:
    u64 trips_of(const Loop& loop) const {
        u64 trips = 0;
        for (std::size_t counter = 0; counter < counts_.size(); ++counter) {
            const Counts& counts = counts_[counter];
            if (loop.own[kernel_.counted[counter]])
                trips = std::max({trips, counts.branches, counts.global_load.requests, counts.global_atomic.requests});
        }
        return trips;
    }

    // Of several calls, one in a long loop.
    std::optional<Pc> busiest_call_of(u32 function) const {
        std::optional<Pc> found;
        for (Pc pc = 0; function != 0 && pc < kernel_.info.size(); ++pc) {
            if (kernel_.info[pc].kind != OpKind::call || kernel_.ops[pc].mode != function ||
                kernel_.info[pc].function == function)
                continue;
            if (!found || around(pc, true, 0) != nullptr) found = pc;
        }
        return found;
    }

    const Kernel& kernel_;
    const std::vector<Counts>& counts_;
    std::vector<Loop> loops_;
    u64 warps_;
};

using StuckPlaces = std::map<std::pair<Standstill, SourceLine>, StuckThreads>;

bool polls_memory(const Kernel& kernel, const Loop& loop) {
    for (Pc pc = 0; pc < loop.body.size(); ++pc) {
        const OpInfo& info = kernel.info[pc];
        const bool may_see_a_change = info.is_atomic() || info.semantics.ordering == Ordering::volatile_;
        if (loop.body[pc] && may_see_a_change && !info.writes.empty()) return true;
    }
    return false;
}

// Without `endless` the grid is deadlocked, and every thread is stuck where it is.
// Of an instruction that the lanes are at, or in a call beside.
std::vector<SourceLine> stuck_callers(const GridRun& grid, const StuckLanes& lanes, Pc pc) {
    const Kernel& kernel = grid.execution().kernel();
    const auto block = std::ranges::find(grid.state().blocks, lanes.block, &Block::index);
    const std::vector<Frame>& frames = block->warps[lanes.warp].frames;
    u32 frame = 0;
    for (u32 other = 0; other < frames.size(); ++other)
        if (frames[other].function == kernel.info[pc].function && (frames[other].lanes & lanes.lanes) != 0)
            frame = other;
    std::vector<StackFrame> stack{{kernel.info[pc].function, pc}};
    for (; frame != 0; frame = frames[frame].caller)
        stack.push_back({frames[frames[frame].caller].function, frames[frame].call_pc});
    return callers_of(kernel, stack, kernel.info[pc].where);
}

Pc condition_of(const Kernel& kernel, const Loop& loop) {
    for (Pc pc = 0; pc < kernel.info.size(); ++pc)
        if (loop.own[pc] && kernel.info[pc].where == loop.where) return pc;
    return loop.head;
}

StuckPlaces stuck_places(const Launch& launch, const GridRun& grid, const EndlessLoop* endless) {
    const LongLoops loops(launch, grid);
    StuckPlaces places;
    if (endless != nullptr)
        places[{Standstill::looping, {endless->where.file, endless->where.line}}] = {endless->threads, endless->polls};
    for (const StuckLanes& lanes : grid.unfinished_lanes()) {
        Standstill how = lanes.at_join ? Standstill::at_join : Standstill::looping;
        if (lanes.wait != Wait::none)
            how = lanes.wait == Wait::barrier ? Standstill::at_barrier : Standstill::at_warp_sync;
        // Lanes that wait inside an endless loop are on their way round it too.
        if (endless != nullptr && (how == Standstill::looping || loops.around(lanes.pc, true) != nullptr)) {
            std::vector<SourceLine>& callers =
                places.at({Standstill::looping, {endless->where.file, endless->where.line}}).callers;
            const Loop* loop = callers.empty() ? loops.around(lanes.pc, false) : nullptr;
            if (loop != nullptr && loop->where == endless->where)
                callers = stuck_callers(grid, lanes, condition_of(*launch.kernel, *loop));
            continue;
        }
        const Loop* loop = how == Standstill::looping ? loops.around(lanes.pc, false) : nullptr;
        // The optimiser merges a wait at the start of a loop with that loop.
        const SourceLine& own = launch.kernel->info[lanes.pc].where;
        const SourceLine& where = loop == nullptr || code_at(launch, own).find("while") == 0 ? own : loop->where;
        StuckThreads& stuck = places[{how, {where.file, where.line}}];
        stuck.polls = loop != nullptr && polls_memory(*launch.kernel, *loop);
        if (stuck.threads.empty())
            stuck.callers =
                stuck_callers(grid, lanes, loop != nullptr ? condition_of(*launch.kernel, *loop) : lanes.pc);
        stuck.threads.add(lanes.block, lanes.warp, lanes.lanes);
    }
    return places;
}

std::string standstill_text(const Launch& launch, Standstill how, const ThreadSet& threads) {
    const bool one = threads.count() == 1;
    const std::string who = threads_text(launch, threads);
    if (how == Standstill::looping)
        return fmt::format("{} {} round this loop", who, one ? "keeps going" : "keep going");
    const std::string_view what = how == Standstill::at_barrier     ? "at this barrier for the rest of the block"
                                  : how == Standstill::at_warp_sync ? "here for the other lanes in the mask"
                                                                    : "here for the rest of the warp";
    return fmt::format("{} {} {}", who, one ? "waits" : "wait", what);
}

bool polls_hosts_memory(const GridRun& grid) {
    const GlobalMemory& memory = grid.execution().memory();
    return std::ranges::any_of(grid.state().effects.polls.places(), [&](const auto& place) {
        const std::optional<Region> region = memory.region_holding(place.first, place.second);
        const AllocationKind kind = region ? memory.allocations()[region->id].kind : AllocationKind::device;
        return kind == AllocationKind::pinned || kind == AllocationKind::managed;
    });
}

std::string standstill_advice(const Launch& launch, const GridRun& grid, const StuckPlaces& places) {
    const auto& [place, stuck] = *places.begin();
    if (place.first != Standstill::looping)
        return "Each of these waits for threads that can never come. Check that all of them are meant to take the same "
               "way.";
    const Excerpt line = code_at(launch, place.second);
    const bool was_set_aside =
        !grid.state().effects.polls.places().empty() && grid.status() == GridRun::Status::deadlocked;
    const bool waits =
        was_set_aside || stuck.polls || line.has("atomicCAS") || line.has("atomicAdd") || line.has("atomicExch");
    if (!waits)
        return "Look at the loop's condition, and at what should change it. An unsigned counter is never below 0, and "
               "a stride that "
               "starts at 0 stays 0 when it is doubled.";
    if (std::ranges::any_of(places, [](const auto& other) { return other.first.first == Standstill::at_barrier; }))
        return "The loop waits for memory to change, but the threads that could change it wait at a barrier for those "
               "in the loop.";
    if (grid.blocks_left() != 0 && grid.blocks_to_come(1).empty())
        return "The loop waits for memory to change, but the GPU is full, and the remaining blocks cannot start until "
               "one of these "
               "ends. Blocks must not wait for each other: split the kernel in two.";
    if (polls_hosts_memory(grid))
        return "The loop waits for memory to change, and nothing changes it. If the host is meant to, it must write "
               "before it waits for the kernel. If it takes a lock, check that the lock starts free and is released "
               "on every way out.";
    return "The loop waits for memory to change, and no thread changes it. If it takes a lock, check that the lock "
           "starts free and "
           "is released on every way out." +
           std::string(
               was_set_aside
                   ? " A later kernel or copy can change it only from another stream, and not from the default one."
                   : "");
}

Unchecked rest_of(const Launch& launch, std::string why, const SourceLine& where) {
    return {fmt::format("the rest of {}, and all that follows it", launch.kernel->name), std::move(why),
            where.known() ? where : launch.where};
}

Finding no_progress(const GridRun& grid, const EndlessLoop* endless, std::string opening) {
    const Launch& launch = grid.execution().launch();
    const StuckPlaces places = stuck_places(launch, grid, endless);
    Finding finding{.kind = FindingKind::no_progress,
                    .where = launch.where,
                    .message = std::move(opening),
                    .kernel = launch.kernel->name};
    if (places.empty()) return finding;

    const auto& [place, stuck] = *places.begin();
    if (place.second.known()) finding.where = place.second;
    finding.callers = stuck.callers;
    finding.thread = stuck.threads.first(launch);
    finding.thread_count = stuck.threads.count();
    finding.threads = stuck.threads.ranges(launch, 256);
    finding.message += fmt::format(" {}.", capitalised(standstill_text(launch, place.first, stuck.threads)));
    for (auto other = std::next(places.begin()); other != places.end() && finding.related.size() < most_waiting_places;
         ++other)
        finding.related.push_back({.where = other->first.second,
                                   .message = standstill_text(launch, other->first.first, other->second.threads) + ".",
                                   .thread = other->second.threads.first(launch),
                                   .callers = other->second.callers});
    finding.advice = standstill_advice(launch, grid, places);
    return finding;
}

SourceLine loop_in_hand(const Launch& launch, const GridRun& grid) {
    const LongLoops loops(launch, grid);
    for (const StuckLanes& lanes : grid.unfinished_lanes())
        if (const Loop* loop = loops.around(lanes.pc, false)) return loop->where;
    // It was stopped between two blocks, or between two loops.
    const Loop* busiest = loops.busiest();
    return busiest != nullptr ? busiest->where : SourceLine{};
}

// Empty if it cannot be told.
std::optional<double> share_done(const Launch& launch, const GridRun::State& state, const Forecast& forecast) {
    const auto blocks = static_cast<double>(launch.grid.count());
    if (state.blocks_done > (forecast.warp_instructions ? state.resident : 0))
        return static_cast<double>(state.blocks_done) / blocks;
    if (!forecast.warp_instructions) return std::nullopt;
    const double share = static_cast<double>(state.executed) /
                         (*forecast.warp_instructions * launch.machine().warps_in(launch.block) * blocks);
    return share < 1 ? std::optional(share) : std::nullopt;
}

std::string share_text(double share) {
    constexpr double least_shown = 0.001;
    if (share < least_shown) return "less than 0.1%";
    return fmt::format("about {:.{}f}%", std::min(100 * share, 99.0), share < 0.1 ? 1 : 0);
}

std::string duration_text(double seconds) {
    constexpr std::array<std::pair<double, std::string_view>, 4> units{
        {{365 * 86400.0, "year"}, {86400, "day"}, {3600, "hour"}, {60, "minute"}}};
    for (const auto& [length, name] : units)
        if (seconds >= 2 * length)
            return counted(static_cast<u64>(std::llround(std::min(seconds / length, 1e18))), name);
    return counted(static_cast<u64>(std::ceil(seconds)), "second");
}

}  // namespace

Finding judge_deadlock(const GridRun& grid) {
    return no_progress(grid, nullptr, "The kernel can never end.");
}

std::variant<Finding, Unchecked> judge_stopped_launch(const GridRun& grid, const LimitReached& limit) {
    const Forecast forecast = look_ahead(grid);
    if (forecast.endless)
        return no_progress(grid, &*forecast.endless,
                           fmt::format("The kernel is still running after {}, and can never end.", limit.text));

    const Launch& launch = grid.execution().launch();
    const SourceLine loop = loop_in_hand(launch, grid);
    std::string why =
        fmt::format("{} was still running after {}{}. It had finished {} of its {}", launch.kernel->name, limit.text,
                    loop.known() ? fmt::format(", in the loop at {}:{}", loop.file, loop.line) : "",
                    with_commas(grid.state().blocks_done), counted(launch.grid.count(), "block"));
    const std::optional<double> share = share_done(launch, grid.state(), forecast);
    why += share ? fmt::format(", and {} of its work.", share_text(*share)) : ".";
    if (limit.seconds > 0) {
        why += share
                   ? fmt::format(" The rest would take about {}.", duration_text(limit.seconds * (1 - *share) / *share))
                   : " Whether it would end cannot be told.";
        why += " Give it longer with --timeout, or a smaller input.";
    }
    return rest_of(launch, std::move(why), loop);
}

}  // namespace warpchalk
