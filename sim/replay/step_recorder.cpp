#include "sim/replay/step_recorder.hpp"

#include <algorithm>

#include "sim/assembled/accesses.hpp"
#include "sim/isa/memory/transfer.hpp"

namespace warpchalk {
namespace {

// A step shows an access as the source has it, whatever the assembler joined it with.
AccessCost cost_alone(const WarpView& warp, const WarpAccess& access) {
    const Kernel& kernel = warp.kernel();
    const Space space = access.region.space;
    if (assembled::transfer_width(kernel.info[warp.pc()]) == 0 || traffic_of(space, access.kind) == nullptr ||
        kernel.ops[warp.pc()].data_as<Transfer>().counted_width == access.width)
        return access.cost;
    Request request{access.kind, access.width, access.lanes};
    for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = access.address(lane);
    return (space == Space::global ? global_cost : shared_cost)(kernel.program->machine(), request);
}

// Finding a lane's array again costs more than its bytes, so lanes that lie close together are read at once.
void read_values(const WarpView& warp, StepAccess& access) {
    const Request& request = access.request;
    if (request.lanes == 0) return;
    const u32 first = lowest_lane(request.lanes);
    Address low = request.addresses[first];
    Address high = low;
    for (const u32 lane : Lanes{request.lanes}) {
        low = std::min(low, request.addresses[lane]);
        high = std::max(high, request.addresses[lane]);
    }
    std::array<std::byte, 8192> all;
    const bool is_common = space_of(low) == Space::global || space_of(low) == Space::shared;
    const bool at_once = is_common && high - low <= all.size() - request.width &&
                         warp.read(first, low, std::span(all).first(static_cast<u32>(high - low) + request.width));
    for (const u32 lane : Lanes{request.lanes}) {
        if (at_once) {
            std::copy_n(all.data() + (request.addresses[lane] - low), request.width, access.values[lane].data());
        } else {
            warp.read(lane, request.addresses[lane], std::span(access.values[lane]).first(request.width));
        }
    }
}

}  // namespace

StepAccess& StepRecorder::access_of(AccessKind kind, u32 width) {
    if (!access_) {
        access_ = std::make_shared<StepAccess>();
        access_->request.kind = kind;
        access_->request.width = width;
    }
    return *access_;
}

// One instruction may make several events.
void StepRecorder::count_access(const WarpView& warp) {
    const StepName name = warp.step();
    if (latest_access_ != name) ++counts_[static_cast<std::size_t>(Unit::access)];
    latest_access_ = name;
}

void StepRecorder::on_access(const WarpView& warp, const WarpAccess& access) {
    if (mode_.downstream != nullptr) mode_.downstream->on_access(warp, access);
    const Space space = access.region.space;
    if (space != Space::local && space != Space::param) count_access(warp);
    if (!mode_.describes) return;
    StepAccess& step = access_of(access.kind, access.width);
    // Of an instruction that makes several requests, such as a copy, the first is shown.
    if ((step.request.lanes & access.lanes) != 0 || step.request.kind != access.kind) return;
    if (step.request.lanes == 0) {
        step.space = space;
        step.cost = cost_alone(warp, access);
    }
    step.request.lanes |= access.lanes;
    for (const u32 lane : Lanes{access.lanes}) {
        step.request.addresses[lane] = access.address(lane);
        step.regions[lane] = access.region;
    }
}

void StepRecorder::on_uncounted(const WarpView& warp, const UncountedAccess& access) {
    if (mode_.downstream != nullptr) mode_.downstream->on_uncounted(warp, access);
}

void StepRecorder::on_fault(const WarpView& warp, const MemoryFault& fault) {
    if (mode_.downstream != nullptr) mode_.downstream->on_fault(warp, fault);
    count_access(warp);
    if (!mode_.describes) return;
    StepAccess& step = access_of(fault.request->kind, fault.request->width);
    if (step.request.lanes == 0 && fault.region) step.space = fault.region->space;
    for (const u32 lane : Lanes{fault.lanes & ~step.request.lanes}) {
        step.faulted |= lane_bit(lane);
        step.request.addresses[lane] = fault.request->addresses[lane];
        step.regions[lane] = fault.region;
    }
}

void StepRecorder::on_warp_sync(const WarpView& warp, const WarpSync& sync) {
    if (mode_.downstream != nullptr) mode_.downstream->on_warp_sync(warp, sync);
}

void StepRecorder::on_executed(const WarpView& warp, const Executed& executed) {
    if (mode_.downstream != nullptr && mode_.downstream->following()) mode_.downstream->on_executed(warp, executed);
    if (mode_.counts_lines && executed.ends_line) ++counts_[static_cast<std::size_t>(Unit::line)];
    if (!mode_.describes) return;

    if (access_) read_values(warp, *access_);
    const OpInfo& info = warp.kernel().info[warp.pc()];
    const bool branch = info.kind == OpKind::branch;
    step_ = {.position = position() + 1,
             .name = warp.step(),
             .launch = &warp.launch(),
             .pc = warp.pc(),
             .site = warp.user_pc(),
             .kind = info.kind,
             .where = &warp.where(),
             .active = executed.active,
             .live = executed.live,
             .conditional = branch && (info.instruction->guard.has_value() || info.targets.size() > 1),
             .taken = branch ? executed.enabled : 0,
             .ends_line = executed.ends_line,
             .is_access_step = latest_access_ == warp.step(),
             .access = std::exchange(access_, nullptr)};
}

void StepRecorder::set_mode(const Mode& mode) {
    mode_ = mode;
    follow(mode.counts_lines || mode.describes || (mode.downstream != nullptr && mode.downstream->following()));
}

void StepRecorder::restart_from(const StepCounts& counts) {
    counts_ = counts;
    latest_access_.reset();
    access_.reset();
}

}  // namespace warpchalk
