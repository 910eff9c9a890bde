#include "sim/accelerate/trace/trace_footprint.hpp"

#include <algorithm>
#include <unordered_map>

namespace warpchalk {

WarpAccess known_access(const BlockTrace& trace, const TraceStep& step) {
    WarpAccess access = step.op->data_as<AccessPattern>().access;
    access.region = trace.bases[step.op->slots[1]].region;
    access.first = access.region.begin + step.offset;
    return access;
}

void send_sync_point(const BlockTrace::SyncPoint& sync_point, TraceExecution& execution, Block& block,
                     Observer& observer) {
    Warp& warp = block.warps[sync_point.origin.warp];
    const WarpView view = execution.view_of_past(block, warp, sync_point.pc, sync_point.origin.instruction);
    warp.live = sync_point.live;
    if (const LaneMask lanes = sync_point.lanes; lanes != 0) {
        const auto no_sources = [](u32) { return LaneMask{0}; };
        observer.on_warp_sync(view, {lanes, lanes, lanes, sync_point.masks, true, {}, no_sources});
    } else {
        observer.on_barrier_release(view, sync_point.barrier);
    }
    warp.live = 0;
}

TraceFootprint::TraceFootprint(std::shared_ptr<const BlockTrace> trace, const Execution& grid, u32 blocks)
    : trace_(std::move(trace)),
      launch_(grid.launch()),
      memory_(grid.memory()),
      blocks_(blocks),
      bytes_(trace_->bases.size() - 1) {
    for (std::size_t base = 1; base < trace_->bases.size(); ++base) parts_.push_back({trace_->bases[base].region});
    for (u32 number = 0; number < trace_->steps.size(); ++number) {
        const Op* op = trace_->steps[number].op;
        if (!trace_->steps[number].is_in_footprint()) continue;
        steps_.push_back(number);
        const WarpAccess& access = op->data_as<AccessPattern>().access;
        Part& part = parts_[op->slots[1] - 1];
        if (access.kind == AccessKind::load) {
            part.loads = true;
            continue;
        }
        part.store_width = part.stored_bytes == 0 || part.store_width == access.width ? access.width : 0;
        part.stored_bytes += u64{lane_count(access.lanes)} * access.width * blocks_;
    }
}

ByteSet TraceFootprint::find_bytes(std::size_t part, Use use) const {
    const u64 stride = trace_->stride_of(part + 1);
    std::unordered_map<u64, u64> words;
    const auto add = [&](u64 offset, u64 size) {
        for (u64 count = 0; size != 0; offset += count, size -= count) {
            count = std::min(size, 64 - offset % 64);
            words[offset - offset % 64] |= first_lanes(static_cast<u32>(count)) << offset % 64;
        }
    };
    for (const u32 number : steps_) {
        const TraceStep& step = trace_->steps[number];
        if (step.op->slots[1] != part + 1) continue;
        const WarpAccess access = known_access(*trace_, step);
        if (use == (access.kind == AccessKind::load ? Use::stored : Use::loaded)) continue;
        for (u32 block = 0; block < blocks_; ++block)
            access.for_each_stretch([&](u64 offset, u64 size) { add(offset + block * stride, size); });
    }
    ByteSet set;
    for (const auto& [offset, bits] : words) set.words.push_back({offset, bits});
    std::ranges::sort(set.words, {}, &ByteSet::Word::offset);
    for (auto [start, bits] : set.words) {
        while (bits != 0) {
            const u32 first = lowest_lane(bits);
            const auto size = static_cast<u32>(std::countr_one(bits >> first));
            bits &= ~first_lanes(first + size);
            if (set.stretches.empty() || set.stretches.back().offset + set.stretches.back().size != start + first)
                set.stretches.push_back({start + first});
            set.stretches.back().size += size;
        }
    }
    return set;
}

void TraceFootprint::send(u64 index, u32 place, Observer& observer) {
    for (u32 block = 0; block < blocks_; ++block) send_block(index + block, place, observer);
}

void TraceFootprint::send_block(u64 index, u32 place, Observer& observer) {
    if (!execution_) {
        execution_.emplace(launch_, memory_, effects_, std::span<Observer* const>{});
        block_ = trace_->block;
    }
    block_.index = index;
    block_.coordinates = launch_.grid.coordinates(index);
    block_.place = place;
    observer.on_block_start({index, place});
    auto sync_point = trace_->sync_points.begin();
    for (const u32 number : steps_) {
        for (; sync_point != trace_->sync_points.end() && sync_point->steps_before <= number; ++sync_point)
            send_sync_point(*sync_point, *execution_, block_, observer);
        const TraceStep& step = trace_->steps[number];
        WarpAccess access = known_access(*trace_, step);
        access.first += trace_->deltas[trace_->bases[step.op->slots[1]].delta].between(trace_->block.coordinates,
                                                                                       block_.coordinates);
        const BlockTrace::Origin origin = trace_->origins[number];
        observer.on_access(execution_->view_of_past(block_, block_.warps[origin.warp], step.op->pc, origin.instruction),
                           access);
    }
    observer.on_block_end({index, place});
}

}  // namespace warpchalk
