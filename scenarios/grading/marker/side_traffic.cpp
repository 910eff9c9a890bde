#include "scenarios/grading/marker/side_traffic.hpp"

#include <algorithm>
#include <bit>

#include "sim/machine/memory_access.hpp"
#include "sim/replay/step_requests.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 widest_load = 16;

std::string target_name(const Region& region, const WarpView& warp) {
    if (region.space == Space::shared) return any_shared_array;
    const bool is_buffer = region.space == Space::global && warp.allocation(region.id).kind == AllocationKind::device;
    return is_buffer ? warp.allocation(region.id).name : any_device_variable;
}

bool makes_atomics(const Report& report) {
    return std::ranges::any_of(report.launches, [](const LaunchReport& launch) {
        return launch.counts.global_atomic.requests + launch.counts.shared_atomic.requests != 0;
    });
}

struct SideWatcher final : Observer {
    SideWatcher() : Observer(accesses) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.kind == AccessKind::atomic) targets.insert(target_name(access.region, warp));
    }
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override {
        const std::optional<Region> region = warp.region_near(access.address);
        if (region && region->space == Space::global && region->holds(access.address, access.bytes))
            uncounted[warp.step()].push_back(access);
    }

    AtomicTargets targets;
    std::map<StepName, std::vector<UncountedAccess>> uncounted;
};

// The requests with which a warp would move the same bytes itself.
std::vector<StepAccess> as_requests(std::vector<UncountedAccess> moves, AccessKind kind, const WarpView& warp) {
    std::erase_if(moves, [&](const UncountedAccess& move) { return move.kind != kind; });
    if (moves.empty()) return {};
    const Machine& machine = warp.launch().machine();
    const u64 width = std::bit_ceil(std::min(std::ranges::max(moves, {}, &UncountedAccess::bytes).bytes, widest_load));
    std::vector<StepAccess> requests;
    for (const UncountedAccess& move : moves) {
        for (Address at = move.address / width * width; at < move.address + move.bytes; at += width) {
            if (requests.empty() || requests.back().request.lanes == first_lanes(machine.warp_size))
                requests.push_back({.request = {.kind = kind, .width = static_cast<u32>(width)}});
            StepAccess& access = requests.back();
            const LaneMask taken = access.request.lanes;
            const u32 lane = has_lane(taken, move.lane) ? lowest_lane(~taken) : move.lane;
            access.request.lanes |= lane_bit(lane);
            access.request.addresses[lane] = at;
            access.regions[lane] = warp.region_near(move.address);
        }
    }
    for (StepAccess& access : requests) access.cost = global_cost(machine, access.request);
    return requests;
}

}  // namespace

void gather_atomic_targets(Trial& trial, AtomicTargets& targets) {
    if (!makes_atomics(trial.report())) return;
    SideWatcher watcher;
    trial.replay().watch({0, trial.replay().end()}, watcher);
    targets.merge(watcher.targets);
}

SideTraffic::SideTraffic(const Exercise& exercise, const AtomicTargets& expected, Trial& trial)
    : expected_(expected), trial_(trial) {
    // Adding to an output that starts out blank reads nothing.
    for (const BufferPlan& buffer : exercise.scenario.buffers) {
        const bool is_blank = buffer.fill.kind == Initialiser::Kind::none || buffer.fill.expression.text == "0";
        if (is_blank && std::ranges::count(exercise.outputs, buffer.name) != 0) without_input_.insert(buffer.name);
    }
    SideWatcher watcher;
    trial.replay().watch({0, trial.replay().end()}, watcher);
    uncounted_ = std::move(watcher.uncounted);
}

bool SideTraffic::counts_as(AccessKind kind, const StepAccess& atomic, const WarpView& warp) const {
    for (const u32 lane : Lanes{atomic.request.lanes}) {
        const std::string name = target_name(*atomic.regions[lane], warp);
        if (!expected_.contains(name) && (kind == AccessKind::store || !without_input_.contains(name))) return true;
    }
    return false;
}

std::vector<StepAccess> SideTraffic::accesses_of(const Step& step, const WarpView& warp,
                                                 std::optional<AccessKind> kind) const {
    if (const auto moves = uncounted_.find(step.name); moves != uncounted_.end())
        return as_requests(moves->second, kind.value_or(moves->second.front().kind), warp);
    const bool is_atomic = step.access && step.access->request.kind == AccessKind::atomic;
    if (!is_atomic || !kind || kind == AccessKind::atomic || !counts_as(*kind, *step.access, warp)) return {};
    std::vector accesses{*step.access};
    accesses.front().request.kind = *kind;
    return accesses;
}

void SideTraffic::play(Span span, std::optional<AccessKind> kind, const Replay::Visitor& visitor) const {
    trial_.replay().play(span, [&](const Step& step, const WarpView& warp) {
        LaneMask replaced = 0;
        for (const StepAccess& access : accesses_of(step, warp, kind)) {
            Step shown = step;
            shown.is_access_step = true;
            shown.access = std::make_shared<const StepAccess>(access);
            replaced |= access.request.lanes;
            if (!visitor(shown, warp)) return false;
        }
        if (step.access && (step.access->request.lanes & replaced) != 0) return true;
        return uncounted_.contains(step.name) ? visitor(step, warp) : visit_requests(step, warp, visitor);
    });
}

Counts SideTraffic::counts() const {
    Counts counts;
    if (uncounted_.empty() && !makes_atomics(trial_.report())) return counts;
    trial_.replay().play({0, trial_.replay().end()}, [&](const Step& step, const WarpView& warp) {
        for (const AccessKind kind : {AccessKind::load, AccessKind::store})
            for (const StepAccess& access : accesses_of(step, warp, kind))
                if (const auto traffic = traffic_of(access.space, kind)) add_request(counts.*traffic, access.cost);
        return true;
    });
    return counts;
}

}  // namespace warpchalk::grading
