#include "sim/origin/origin.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/machine/regions.hpp"
#include "sim/origin/backward_walk.hpp"
#include "sim/origin/describe_values.hpp"
#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

// That of the step, or at the start the first. Null if no kernel ran.
const Launch* launch_at_hand(const Replay& replay) {
    if (replay.step() != nullptr) return replay.step()->launch;
    return replay.launches().empty() ? nullptr : replay.launches().front().launch.get();
}

Origin answer_questions(Replay& replay, OpenQuestions& open, const WalkStart& start, const Launch* launch,
                        const OriginLimits& limits) {
    walk_back(replay, open, start, limits);
    describe_values(replay, open, launch);
    return std::move(open.origin);
}

// Asks what the thread gave to the step that made an exchange, a contribution or a tensor core's sum.
void ask_about_contribution(OpenQuestions& open, const Launch& launch, const StepLog& log,
                            const TracedValue& contribution) {
    const u32 lane = contribution.made.thread.thread % launch.machine().warp_size;
    LaunchWalk walk(open, launch);
    if (contribution.kind == TracedValue::Kind::variable) return ask_about_factors(walk, log.steps().front(), lane, 0);
    const LaneStep contributor(walk, log.steps().front(), lane);
    if (contribution.kind == TracedValue::Kind::exchange) return contributor.thread().add(brought_location, {{0}});
    contributor.ask_about_address(AccessKind::atomic, {{0}});
    contributor.ask_about(OperandRole::value, {{0}});
    contributor.ask_about(OperandRole::expected, {{0}});
}

}  // namespace

Origin origin_of(Replay& replay, Position position, const CellQuestion& cell, const OriginLimits& limits) {
    replay.seek(position);
    const Launch* launch = launch_at_hand(replay);
    OpenQuestions open(replay, limits.values);
    const bool shared =
        space_of(cell.address) == Space::shared && launch != nullptr && cell.block < launch->grid.count();
    const std::optional<Region> region =
        shared ? shared_region(*launch, cell.address) : open.global_region(cell.address);
    if (!region || cell.width == 0 || !region->holds(cell.address, cell.width))
        throw InputError("That cell lies in no array, so it holds no value to follow.");
    const u32 width = std::min(cell.width, widest_traced_cell);
    std::vector<std::byte>& bytes = open.value(open.ask_about_cell(*region, cell.address, width, cell.block, {})).bytes;
    bytes.resize(width);
    if (!replay.read(cell.address, bytes)) bytes.clear();
    if (shared && replay.position() == 0) open.close_block(cell.block, false);
    return answer_questions(replay, open, {replay.position()}, launch, limits);
}

Origin origin_of(Replay& replay, Position position, const VariableQuestion& variable, const OriginLimits& limits) {
    replay.seek(position);
    if (replay.step() == nullptr) throw InputError("No thread has begun, so there is no value to follow.");
    const Launch* launch = replay.step()->launch;
    OpenQuestions open(replay, limits.values);
    open.add({.kind = TracedValue::Kind::variable,
              .maker = TracedValue::Maker::thread,
              .made = {replay.position(), launch->index, variable.thread},
              .name = variable.name,
              .text = variable.text});
    const u32 warp_size = launch->machine().warp_size;
    ThreadQuestions& thread =
        open.blocks[variable.thread.block][variable.thread.thread / warp_size][variable.thread.thread % warp_size];
    if (variable.slot) thread.add(register_location(variable.depth, *variable.slot), {{0}});
    for (u32 byte = 0; !variable.slot && byte < variable.width; ++byte)
        thread.add(local_location_at(variable.address + byte), {{0}});
    return answer_questions(replay, open, {replay.position()}, launch, limits);
}

Origin origin_of(Replay& replay, const TracedValue& value, const OriginLimits& limits) {
    const std::vector<LaunchSpan>& launches = replay.stretches();
    const bool is_cell = value.kind == TracedValue::Kind::cell;
    WalkStart start{is_cell ? value.used.position - 1 : value.made.position};
    Position seen = value.used.position;
    if (value.copied_by) {
        const auto next = std::ranges::upper_bound(launches, *value.copied_by, {}, &LaunchSpan::event);
        start = {next == launches.end() ? replay.end() : next->steps.begin, value.copied_by};
        seen = start.position + 1;
    }
    replay.seek(seen);
    const Launch* launch = launch_at_hand(replay);
    OpenQuestions open(replay, limits.values);
    if (is_cell) {
        open.ask_about_cell(value.region.value(), value.address, value.width, value.block, value.used);
        open.value(0).bytes = value.bytes;
        open.value(0).copied_by = value.copied_by;
    } else {
        TracedValue& contribution = open.value(open.add(value));
        contribution.sources.clear();
        contribution.cut_short = false;
        StepLog log(value.made.position - 1);
        replay.watch({value.made.position - 1, value.made.position}, log);
        ask_about_contribution(open, *launch, log, value);
        if (value.kind == TracedValue::Kind::variable) --start.position;
    }
    return answer_questions(replay, open, start, launch, limits);
}

}  // namespace warpchalk
