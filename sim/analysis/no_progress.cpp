#include "sim/analysis/no_progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/analysis/culprits.hpp"
#include "sim/analysis/flow/loops.hpp"
#include "sim/analysis/source_text.hpp"
#include "sim/base/text.hpp"
#include "sim/machine/machine.hpp"

namespace warpchalk {
namespace {

// A loop that every warp has gone round this often is taken for the endless one, and not a loop inside it.
constexpr u64 trips_that_seem_endless = 256;
constexpr std::size_t most_waiting_places = 4;

enum class Standstill : u8 { looping, at_barrier, at_warp_sync, at_join };

struct StuckThreads {
    ThreadId first{~u64{0}, 0};
    ThreadSet threads;
    const Loop* loop = nullptr;
};

// Finds the loop that lanes cannot leave, wherever in it they happen to be.
class EndlessLoops {
public:
    EndlessLoops(const Launch& launch, const GridRun& grid)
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
            if (!loop.has_exit || trips_of(loop) / warps_ >= trips_that_seem_endless) return &loop;
            innermost = &loop;
        }
        return surely ? nullptr : innermost;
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

    // Of several calls, one in an endless loop.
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

StuckPlaces stuck_places(const Launch& launch, const GridRun& grid, const EndlessLoops& loops) {
    StuckPlaces places;
    for (const StuckLanes& lanes : grid.unfinished_lanes()) {
        Standstill how = lanes.at_join ? Standstill::at_join : Standstill::looping;
        if (lanes.wait != Wait::none)
            how = lanes.wait == Wait::barrier ? Standstill::at_barrier : Standstill::at_warp_sync;
        const bool deadlocked = grid.status() == GridRun::Status::deadlocked;
        // Until the time is up, lanes that wait inside an endless loop are on their way round it too.
        const Loop* loop =
            deadlocked && how != Standstill::looping ? nullptr : loops.around(lanes.pc, how != Standstill::looping);
        if (loop == nullptr && how == Standstill::looping && !deadlocked) continue;
        const SourceLine& where = loop != nullptr ? loop->where : launch.kernel->info[lanes.pc].where;
        StuckThreads& stuck = places[{loop != nullptr ? Standstill::looping : how, {where.file, where.line}}];
        stuck.loop = loop;
        stuck.threads.add(lanes.block, lanes.warp, lanes.lanes);
        stuck.first = std::min(
            stuck.first, ThreadId{lanes.block, lanes.warp * launch.machine().warp_size + lowest_lane(lanes.lanes)});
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

bool polls_memory(const Kernel& kernel, const Loop& loop) {
    for (Pc pc = 0; pc < loop.body.size(); ++pc) {
        const ptx::Instruction* instruction = kernel.info[pc].instruction;
        if (!loop.body[pc] || instruction == nullptr) continue;
        if (instruction->opcode == "atom" || (instruction->opcode == "ld" && instruction->has_modifier({"volatile"})))
            return true;
    }
    return false;
}

std::string standstill_advice(const Launch& launch, const GridRun& grid, const StuckPlaces& places) {
    const auto& [place, stuck] = *places.begin();
    const bool deadlocked = grid.status() == GridRun::Status::deadlocked;
    if (place.first != Standstill::looping)
        return deadlocked ? "Each of these waits for threads that can never come. Check that all of them are meant to "
                            "take the same way."
                          : "";
    const SourceWords line(launch, place.second);
    const bool waits = (stuck.loop != nullptr && polls_memory(*launch.kernel, *stuck.loop)) || line.has("atomicCAS") ||
                       line.has("atomicAdd") || line.has("atomicExch");
    if (!waits)
        return "Look at the loop's condition, and at what should change it. An unsigned counter is never below 0, and "
               "a stride that "
               "starts at 0 stays 0 when it is doubled.";
    if (std::ranges::any_of(places, [](const auto& other) { return other.first.first == Standstill::at_barrier; }))
        return "The loop waits for memory to change, but the threads that could change it wait at a barrier for those "
               "in the loop.";
    if (deadlocked && grid.state().blocks_started < launch.grid.count())
        return "The loop waits for memory to change, but the GPU is full, and the remaining blocks cannot start until "
               "one of these "
               "ends. Blocks must not wait for each other: split the kernel in two.";
    return "The loop waits for memory to change, and no thread changes it. If it takes a lock, check that the lock "
           "starts free and "
           "is released on every way out.";
}

}  // namespace

Finding no_progress(const Launch& launch, const GridRun& grid, std::string_view limit) {
    const EndlessLoops loops(launch, grid);
    const StuckPlaces places = stuck_places(launch, grid, loops);
    Finding finding{.kind = FindingKind::no_progress, .where = launch.where, .kernel = launch.kernel->name};
    finding.message =
        limit.empty() ? "The kernel can never end." : fmt::format("The kernel is still running after {}.", limit);
    if (!limit.empty() && (places.empty() || grid.state().blocks_done != 0))
        finding.details.push_back(
            fmt::format("It had finished {} of its {}. If it is merely large, give it longer with --timeout.",
                        with_commas(grid.state().blocks_done), counted(launch.grid.count(), "block")));
    if (places.empty()) return finding;

    const auto& [place, stuck] = *places.begin();
    if (place.second.known()) finding.where = place.second;
    finding.thread = stuck.first;
    finding.thread_count = stuck.threads.count();
    finding.threads = stuck.threads.ranges(launch, 256);
    finding.message += fmt::format(" {}.", capitalised(standstill_text(launch, place.first, stuck.threads)));
    for (auto other = std::next(places.begin()); other != places.end() && finding.related.size() < most_waiting_places;
         ++other)
        finding.related.push_back({.where = other->first.second,
                                   .message = standstill_text(launch, other->first.first, other->second.threads) + ".",
                                   .thread = other->second.first});
    finding.advice = standstill_advice(launch, grid, places);
    return finding;
}

}  // namespace warpchalk
