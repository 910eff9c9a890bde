#include "gui/model/run/trace.hpp"

#include <algorithm>

#include "gui/model/run/copy_ends.hpp"
#include "sim/isa/matrix.hpp"
#include "sim/replay/step_requests.hpp"

namespace warpchalk::gui {
namespace {

// In warp instructions. Stretches begin at multiples of the stride, so that nearby moments share one.
constexpr u64 trace_stride = 20'000;
constexpr u64 longest_trace = 4 * trace_stride;

void add_whole_fragment(TracedAccess& access, const Step& step, const WarpView& warp, inspect::Inspector& inspector) {
    if (matrix_transfer(warp.kernel(), step.pc) == nullptr) return;
    access.lanes.clear();
    visit_requests(step, warp, [&](const Step& part, const WarpView&) {
        std::ranges::copy(lane_accesses(*part.access, warp, inspector), std::back_inserter(access.lanes));
        return true;
    });
}

}  // namespace

const WarpTrace& Trace::of(WarpId warp) const {
    static const WarpTrace nothing;
    const auto found = warps.find(warp);
    return found == warps.end() ? nothing : found->second;
}

Span stretch_around(Span span, Position around) {
    if (span.end - span.begin <= longest_trace) return span;
    const Position end =
        std::clamp(round_up(around, trace_stride) + trace_stride, span.begin + longest_trace, span.end);
    return {end - longest_trace, end};
}

TraceExtent trace_extent(const Replay& replay, u32 launch, BlockRange blocks, Position around) {
    const LaunchSpan& whole = replay.launches()[launch];
    // A launch that was stopped may have few steps and very many blocks.
    if (std::max(whole.steps.end - whole.steps.begin, whole.launch->grid.count()) <= longest_trace) {
        return {launch, {0, whole.launch->grid.count() - 1}, whole.steps.begin, whole.steps.end, true};
    }
    const Span span = stretch_around(replay.span_of_blocks(launch, blocks.first, blocks.last), around);
    return {launch, blocks, span.begin, span.end, false};
}

std::vector<LaneAccess> lane_accesses(const StepAccess& access, const WarpView& warp, inspect::Inspector& inspector) {
    std::vector<LaneAccess> lanes;
    const Region* known = nullptr;
    const inspect::Array* array = nullptr;
    for (const u32 lane : Lanes{access.request.lanes | access.faulted}) {
        const std::optional<Region>& region = access.regions[lane];
        const Address address = access.request.addresses[lane];
        if (region && (known == nullptr || *known != *region || address - array->begin >= array->bytes)) {
            known = &*region;
            array = &inspector.array(warp, *region, address);
        }
        lanes.push_back({address, region ? array : nullptr, lane, has_lane(access.faulted, lane)});
    }
    return lanes;
}

Trace make_trace(Replay& replay, inspect::Inspector& inspector, const TraceExtent& extent) {
    Trace trace{extent, {}};
    const WarpChoice traced{extent.launch, extent.blocks.first, extent.blocks.last};
    replay.play({extent.begin, extent.end}, traced, [&](const Step& step, const WarpView& view) {
        WarpTrace& warp = trace.warps[{step.name.block, step.name.warp}];
        if (warp.first == 0) warp.first = step.position;
        warp.last = step.position;
        warp.place = view.place();
        warp.saw_start |= step.name.instruction == 0;
        warp.saw_end = view.live() == 0;
        const bool stores_locally =
            step.access && step.access->space == Space::local && step.access->request.kind != AccessKind::load;
        if (step.access && (step.is_access_step || stores_locally)) {
            const Request& request = step.access->request;
            if (step.is_access_step) warp.busy |= request.lanes | step.access->faulted;
            (step.is_access_step ? warp.accesses : warp.local_stores)
                .push_back({step.position, step.where, request.kind, request.width,
                            lane_accesses(*step.access, view, inspector), step.pc, warp.barriers});
            if (!step.is_access_step) return true;
            add_whole_fragment(warp.accesses.back(), step, view, inspector);
            add_copy_targets(warp.accesses, step, view, inspector);
        } else if (step.kind == OpKind::barrier) {
            ++warp.barriers;
        } else if (step.kind == OpKind::branch) {
            if (auto decision = inspector.decision(step, view)) {
                warp.decisions.push_back({step.position, step.name.instruction, std::move(*decision)});
            }
        }
        return true;
    });
    return trace;
}

}  // namespace warpchalk::gui
