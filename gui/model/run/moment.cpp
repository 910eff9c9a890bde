#include "gui/model/run/moment.hpp"

#include <algorithm>

namespace warpchalk::gui {
namespace {

std::optional<ShownAccess> access_made_at(Run& run, Position position) {
    run.replay.seek(position);
    const Step* step = run.replay.step();
    if (step == nullptr || !step->access) return std::nullopt;
    ShownAccess access{*step, lane_accesses(*step->access, run.replay.warp(), run.inspector)};
    if (access.lanes.empty()) return std::nullopt;
    return access;
}

void look_back(Run& run, Moment& moment) {
    const WarpTrace& warp = moment.trace(run).of(moment.warp);
    const auto access = std::ranges::upper_bound(warp.accesses, moment.position, {}, &TracedAccess::position);
    if (access != warp.accesses.begin()) moment.access = access_made_at(run, std::prev(access)->position);

    // The line of a condition may end in a plain jump or two after the branch that settled it.
    const auto after = std::ranges::upper_bound(warp.decisions, moment.position, {}, &TracedDecision::position);
    if (after == warp.decisions.begin() || moment.step->kind != OpKind::branch) return;
    const TracedDecision& latest = *std::prev(after);
    const inspect::SourceRange& range = latest.decision.place.range;
    const u32 line = moment.step->where->line;
    if (moment.step->name.instruction - latest.instruction <= 2 && line >= range.line && line <= range.end_line) {
        moment.decision = latest.decision;
    }
}

// Lane 0 makes a poor example: every product in its subscripts is 0.
u32 example_lane(const Moment& moment) {
    constexpr u32 wanted = 10;
    if (moment.accessed() && moment.step->access->faulted != 0) return lowest_lane(moment.step->access->faulted);
    LaneMask lanes = moment.step ? moment.step->active : first_lanes(moment.lanes_in(moment.warp.warp));
    if (moment.accessed()) lanes = moment.access->request().lanes;
    u32 found = 0;
    u32 seen = 0;
    for (const u32 lane : Lanes{lanes}) {
        if (++seen <= wanted) found = lane;
    }
    return found;
}

}  // namespace

const LaneAccess* ShownAccess::of_lane(u32 lane) const {
    const auto found = std::ranges::find(lanes, lane, &LaneAccess::lane);
    return found == lanes.end() ? nullptr : &*found;
}

u32 Moment::lanes_in(u32 warp_index) const {
    return std::min(warp_size(), static_cast<u32>(launch->block.count()) - warp_index * warp_size());
}

std::optional<u32> Moment::chosen_lane() const {
    if (WarpId{chosen.block, chosen.thread / warp_size()} != warp) return std::nullopt;
    return chosen.thread % warp_size();
}

BlockRange Moment::blocks_on_stage() const {
    // A block's frame and title take about as much room as two threads.
    const u64 fitting = std::max<u64>(1, most_threads_on_stage / std::max<u64>(launch->block.count(), 3));
    const u64 first = warp.block / fitting * fitting;
    return {first, std::min(first + fitting, launch->grid.count()) - 1};
}

bool has_thread(const Launch& launch, ThreadId thread) {
    return thread.block < launch.grid.count() && thread.thread < launch.block.count();
}

bool takes_part(ThreadId thread, const Step& step) {
    const u32 warp_size = step.launch->machine().warp_size;
    return step.name.block == thread.block && step.name.warp == thread.thread / warp_size &&
           has_lane(step.active, thread.thread % warp_size);
}

Moment moment_at(Run& run, Position position, std::optional<ThreadId> followed) {
    Moment moment{.position = position};
    if (run.replay.launches().empty()) return moment;
    run.replay.seek(position);
    const Step* step = run.replay.step();
    moment.launch = step != nullptr ? step->launch : run.replay.launches().front().launch.get();
    if (followed && !has_thread(*moment.launch, *followed)) followed.reset();
    if (step != nullptr) {
        moment.step = *step;
        moment.warp = {step->name.block, step->name.warp};
        moment.warp_finished = run.replay.warp().live() == 0;
        moment.access = access_made_at(run, position);
        if (!moment.access) look_back(run, moment);
    } else if (followed) {
        moment.warp = {followed->block, followed->thread / moment.warp_size()};
    }
    moment.chosen = followed.value_or(moment.thread(example_lane(moment)));
    return moment;
}

}  // namespace warpchalk::gui
