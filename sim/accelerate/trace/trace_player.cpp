#include "sim/accelerate/trace/trace_player.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/frames.hpp"

namespace warpchalk {

TracePlayer::TracePlayer(Execution& grid, Observer* monitor)
    : FaultGuard(accesses), grid_(grid), execution_(grid.launch(), grid.memory(), effects_, {}) {
    for (Observer* observer : grid.observers())
        if (observer != monitor && (observer->interests() & accesses) != 0)
            listeners_.push_back({observer, speculation_of(observer), dynamic_cast<LoadJoiner*>(observer)});
    execution_.set_observers(monitor != nullptr ? std::vector<Observer*>{monitor, this} : std::vector<Observer*>{this});
}

bool TracePlayer::wants(const Region& region, AccessKind kind) const {
    return (region.space == Space::global && kind != AccessKind::load) ||
           std::ranges::any_of(listeners_, [&](const Listener& one) { return one.observer->wants(region, kind); });
}

[[gnu::always_inline]] inline std::size_t TracePlayer::reserve(std::size_t bytes) {
    const std::size_t start = std::exchange(kept_size_, kept_size_ + round_up(bytes, sizeof(s64)));
    if (kept_size_ > kept_.size()) kept_.grow_to(2 * kept_size_);
    return start;
}

[[gnu::always_inline]] inline std::size_t TracePlayer::keep(const void* bytes, std::size_t size) {
    const std::size_t start = reserve(size);
    std::memcpy(kept_.data() + start, bytes, size);
    return start;
}

// `width` bytes for each lane, from lane 0.
std::size_t TracePlayer::keep_replaced(const WarpAccess& access) {
    const u32 width = access.width;
    const std::size_t start = reserve(std::size_t{width} * std::bit_width(access.lanes));
    std::byte* kept = kept_.data() + start;
    const std::byte* first = grid_.memory().bytes_of(access.region.id)->data() + (access.first - access.region.begin);
    if (access.dense) {
        std::memcpy(kept + lowest_lane(access.lanes) * width, first, access.span);
    } else if (width == sizeof(u32)) {
        for (const u32 lane : Lanes{access.lanes})
            std::memcpy(kept + lane * width, first + access.offsets[lane], sizeof(u32));
    } else {
        for (const u32 lane : Lanes{access.lanes})
            std::memcpy(kept + lane * width, first + access.offsets[lane], width);
    }
    return start;
}

void TracePlayer::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    if (access.region.space != Space::global && access.region.space != Space::constant) {
        if (access.region.space == Space::local || wants(access.region, access.kind)) give_up();
        return;
    }
    for (const Listener& listener : listeners_)
        if (!listener.speculation->can_defer(access)) give_up();
    const bool writes = access.kind != AccessKind::load;
    if (!writes && listeners_.empty()) return;
    const std::size_t lanes = std::bit_width(access.lanes);
    Entry& entry = journal_.emplace_back(access, execution_.current);
    if (!access.dense || !listeners_.empty()) entry.offsets = keep(access.offsets, lanes * sizeof(s64));
    if (access.values != nullptr && !listeners_.empty()) entry.values = keep(access.values, lanes * access.width);
    if (writes) entry.replaced = keep_replaced(access);
}

// `others` are the observers besides this one.
void TracePlayer::find_joined(TraceInstance& instance, u32 others) {
    joined_.clear();
    const std::vector<BlockTrace::Base>& bases = instance.trace().bases;
    for (u32 base = 1; base < bases.size(); ++base) {
        const auto wants_loads = [&](const Listener& one) {
            return one.observer->wants(bases[base].region, AccessKind::load);
        };
        const auto wants_each = [&](const Listener& one) { return one.joiner == nullptr && wants_loads(one); };
        if (std::ranges::any_of(listeners_, wants_each)) continue;
        instance.limit_load_listeners(base, others);
        for (const Listener& listener : listeners_) {
            if (!wants_loads(listener)) continue;
            for (const TraceInstance::LineLoads& line : instance.line_loads(grid_.kernel()))
                if (line.base == base) joined_.push_back({listener.joiner, &line});
        }
    }
}

void TracePlayer::send_joined(TraceInstance& instance) {
    const BlockTrace& trace = instance.trace();
    Block& block = instance.block();
    for (const auto& [joiner, line] : joined_) {
        const BlockTrace::Origin origin = trace.origins[line->first_step];
        const Pc pc = trace.steps[line->first_step].op->pc;
        joiner->on_joined(execution_.view_of_past(block, block.warps[origin.warp], pc, origin.instruction), line->loads,
                          instance.shift_of(line->base));
    }
}

bool TracePlayer::run_steps(TraceInstance& instance) {
    const BlockTrace& trace = instance.trace();
    Block& block = instance.block();
    bool followed = true;
    for (const BlockTrace::Turn& turn : trace.turns) {
        followed = execution_.run_steps(block, block.warps[turn.warp], {&trace.steps[turn.first_step], turn.steps});
        if (!followed) break;
    }
    for (Warp& warp : block.warps) {
        if (warp.spin.polls == 0) continue;
        // The interpreter would have given the turn to another warp.
        followed = followed && warp.spin.yield_at != 0;
        warp.spin = {.yield_at = long_turn_instructions};
    }
    return followed;
}

bool TracePlayer::play(TraceInstance& instance, u64 index) {
    const BlockTrace& trace = instance.trace();
    if (!instance.place(execution_, index)) return false;
    if (latest_ == nullptr) execution_.forget_regions();
    if (std::exchange(latest_, &trace) != &trace) {
        // This is the last of the observers. What cannot go wrong needs no journal.
        const auto others = static_cast<u32>(first_lanes(static_cast<u32>(execution_.observers().size()) - 1));
        instance.find_listeners(execution_, trace.may_fail || !listeners_.empty() ? ~0U : others);
        find_joined(instance, others);
    }
    for (const auto& [joiner, line] : joined_)
        if (!joiner->can_join(line->loads, instance.shift_of(line->base))) return false;
    journal_.clear();
    kept_size_ = 0;
    counts_before_.clear();
    std::vector<Counts>& counts = execution_.counts();
    for (const u32 counter : trace.counters) counts_before_.push_back(counts[counter]);

    if (run_steps(instance)) {
        instance.count_play(execution_.machine());
        if (!listeners_.empty() && !journal_.empty()) send_deferred(trace, instance.block());
        send_joined(instance);
        return true;
    }
    undo();
    for (std::size_t i = 0; i < trace.counters.size(); ++i) counts[trace.counters[i]] = counts_before_[i];
    return false;
}

void TracePlayer::undo() {
    for (auto entry = journal_.rbegin(); entry != journal_.rend(); ++entry) {
        WarpAccess& access = entry->access;
        if (access.kind == AccessKind::load) continue;
        PagedBytes& bytes = *grid_.memory().bytes_of(access.region.id);
        const auto* offsets = reinterpret_cast<const s64*>(kept_.data() + entry->offsets);
        for (const u32 lane : Lanes{access.lanes}) {
            const s64 offset = access.dense ? s64{lane - lowest_lane(access.lanes)} * access.width : offsets[lane];
            std::memcpy(bytes.for_writing(access.first + static_cast<u64>(offset) - access.region.begin, access.width),
                        kept_.data() + entry->replaced + lane * access.width, access.width);
        }
    }
}

void TracePlayer::send_deferred(const BlockTrace& trace, Block& block) {
    const BlockEvent event{block.index, block.place};
    for (const Listener& listener : listeners_) listener.observer->on_block_start(event);
    auto sync_point = trace.sync_points.begin();
    for (Entry& entry : journal_) {
        const auto step = static_cast<std::size_t>(entry.step - trace.steps.data());
        for (; sync_point != trace.sync_points.end() && sync_point->steps_before <= step; ++sync_point)
            send_sync_point(*sync_point, block);
        WarpAccess& access = entry.access;
        access.offsets = reinterpret_cast<const s64*>(kept_.data() + entry.offsets);
        if (access.values != nullptr) access.values = kept_.data() + entry.values;
        const BlockTrace::Origin origin = trace.origins[step];
        const WarpView view =
            execution_.view_of_past(block, block.warps[origin.warp], entry.step->op->pc, origin.instruction);
        for (const Listener& listener : listeners_)
            listener.speculation->on_deferred(view, access, kept_.data() + entry.replaced);
    }
    for (const Listener& listener : listeners_) listener.observer->on_block_end(event);
}

void TracePlayer::send_sync_point(const BlockTrace::SyncPoint& sync_point, Block& block) {
    Warp& warp = block.warps[sync_point.origin.warp];
    const WarpView view = execution_.view_of_past(block, warp, sync_point.pc, sync_point.origin.instruction);
    warp.live = sync_point.live;
    for (const Listener& listener : listeners_) {
        if (sync_point.lanes == 0) {
            listener.observer->on_barrier_release(view, sync_point.barrier);
        } else {
            const auto no_sources = [](u32) { return LaneMask{0}; };
            listener.observer->on_warp_sync(
                view, {sync_point.lanes, sync_point.lanes, sync_point.lanes, sync_point.masks, true, {}, no_sources});
        }
    }
    warp.live = 0;
}

void TracePlayer::hand_over_counts() {
    std::vector<Counts>& counts = execution_.counts();
    for (std::size_t counter = 0; counter < counts.size(); ++counter)
        grid_.counts()[counter] += std::exchange(counts[counter], {});
}

}  // namespace warpchalk
