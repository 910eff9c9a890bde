#include "sim/accelerate/trace/trace_player.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/frames.hpp"
#include "sim/machine/update_log.hpp"

namespace warpchalk {

TracePlayer::TracePlayer(Execution& grid, Observer* monitor)
    : FaultGuard(accesses),
      grid_(grid),
      monitor_joiner_(dynamic_cast<BlockJoiner*>(monitor)),
      execution_(grid.launch(), grid.memory(), effects_, {}) {
    for (Observer* observer : grid.observers())
        if (observer != monitor && (observer->interests() & accesses) != 0)
            listeners_.push_back({observer, speculation_of(observer), dynamic_cast<LoadJoiner*>(observer),
                                  dynamic_cast<BlockJoiner*>(observer)});
    execution_.set_update_log(grid.update_log());
    execution_.set_observers(monitor != nullptr ? std::vector<Observer*>{monitor, this} : std::vector<Observer*>{this});
}

bool TracePlayer::wants(const Region& region, AccessKind kind) const {
    return (region.space == Space::global && kind != AccessKind::load) || region.space == Space::local ||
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

bool TracePlayer::changes_memory(const WarpAccess& access) const {
    const UpdateLog* log = execution_.update_log();
    return access.kind != AccessKind::load && (log == nullptr || log->covered[access.region.id] == 0);
}

void TracePlayer::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    if (access.region.space != Space::global && access.region.space != Space::constant) {
        if (access.region.space == Space::local || wants(access.region, access.kind)) give_up();
        return;
    }
    if (const Op* op = execution_.current->op; op == &grid_.kernel().ops[op->pc]) {
        // It goes to another array than it did in the recorded block.
        for (const u32 listener : Lanes{idle_ | joining_})
            if (listeners_[listener].observer->wants(access.region, access.kind)) give_up();
    }
    for (const u32 listener : Lanes{deferring_})
        if (!listeners_[listener].speculation->can_defer(access)) give_up();
    if (deferring_ == 0 && !changes_memory(access)) return;

    const std::size_t lanes = std::bit_width(access.lanes);
    const std::size_t warp_size = grid_.machine().warp_size;
    Entry& entry = journal_.emplace_back(access, execution_.current);
    if (!access.dense || deferring_ != 0) entry.offsets = keep(access.offsets, warp_size * sizeof(s64));
    if (access.values != nullptr && deferring_ != 0) entry.values = keep(access.values, lanes * access.width);
    if (access.kind != AccessKind::load) entry.replaced = keep_replaced(access);
}

void TracePlayer::choose_candidates(TraceInstance& instance) {
    BlockFootprint& footprint = *instance.traced_block().footprint;
    idle_ = candidates_ = 0;
    for (u32 number = 0; number < listeners_.size(); ++number) {
        const Listener& listener = listeners_[number];
        const auto wants_other = [&](const auto& use) { return listener.observer->wants(use.first, use.second); };
        const auto wants_part = [&](const BlockFootprint::Part& part) {
            return (part.loads && listener.observer->wants(part.region, AccessKind::load)) ||
                   (part.stored_bytes != 0 && listener.observer->wants(part.region, AccessKind::store));
        };
        if (std::ranges::any_of(instance.trace().other_accesses, wants_other)) continue;
        if (std::ranges::none_of(footprint.parts(), wants_part)) {
            idle_ |= 1U << number;
        } else if (listener.block_joiner != nullptr && listener.block_joiner->can_ever_join(footprint)) {
            candidates_ |= 1U << number;
        }
    }
}

void TracePlayer::find_listeners(TraceInstance& instance, u32 joining) {
    const BlockTrace& trace = instance.trace();
    joining_ = joining;
    deferring_ = static_cast<u32>(first_lanes(static_cast<u32>(listeners_.size()))) & ~(idle_ | joining);
    inspecting_ = 0;
    for (const u32 number : Lanes{joining})
        if (listeners_[number].block_joiner->looks_at_results()) inspecting_ |= 1U << number;
    // What cannot go wrong needs no journal, and surely touches all that it is known to.
    journals_known_ = trace.may_fail || deferring_ != 0;
    const u32 own_bit = 1U << (execution_.observers().size() - 1);
    const u32 monitor_bit = monitor_joiner_ != nullptr && !trace.may_fail ? 0 : own_bit - 1;

    joined_.clear();
    for (u32 number = 1; number < trace.bases.size(); ++number) {
        const Region& region = trace.bases[number].region;
        TraceBase& base = instance.base(number);
        base.load_listeners = execution_.listeners_of(region, AccessKind::load) & monitor_bit;
        base.store_listeners =
            (execution_.listeners_of(region, AccessKind::store) & monitor_bit) | (journals_known_ ? own_bit : 0);
        u32 wanting = 0;
        for (const u32 listener : Lanes{deferring_}) {
            if (!listeners_[listener].observer->wants(region, AccessKind::load)) continue;
            wanting |= 1U << listener;
            if (listeners_[listener].joiner == nullptr) base.load_listeners |= own_bit;
        }
        for (const u32 listener : Lanes{(base.load_listeners & own_bit) == 0 ? wanting : 0})
            for (const TraceInstance::LineLoads& line : instance.line_loads(grid_.kernel()))
                if (line.base == number) joined_.push_back({listeners_[listener].joiner, &line});
    }
    instance.forget_code();
}

void TracePlayer::exchange_backup(const TracedBlock& block, bool restores) {
    const std::span<const BlockFootprint::Part> parts = block.footprint->parts();
    std::size_t size = 0;
    for (const BlockFootprint::Part& part : parts) size += part.stored_bytes;
    backup_.grow_to(size);
    std::byte* kept = backup_.data();
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].stored_bytes == 0) continue;
        PagedBytes& memory = *grid_.memory().bytes_of(parts[part].region.id);
        for (const auto& [start, bytes] : block.footprint->bytes(part, BlockFootprint::Use::stored).stretches) {
            const u64 offset = start + block.shifts[part];
            if (restores) {
                std::memcpy(memory.for_writing(offset, bytes), kept, bytes);
            } else if (bytes == sizeof(u32)) {
                std::memcpy(kept, memory.data() + offset, sizeof(u32));
            } else {
                std::memcpy(kept, memory.data() + offset, bytes);
            }
            kept += bytes;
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
    Block& block = instance.block();
    bool followed = instance.run(execution_);
    for (Warp& warp : block.warps) {
        if (warp.spin.polls == 0) continue;
        // The interpreter would have given the turn to another warp.
        followed = followed && warp.spin.yield_at != 0;
        warp.spin = {.yield_at = long_turn_instructions};
    }
    return followed;
}

bool TracePlayer::play(TraceInstance& instance, u64 index) {
    constexpr u32 most_doublings = 12;
    if (!instance.place(execution_, index)) return false;
    if (latest_ == nullptr) execution_.forget_regions();
    const TracedBlock block = instance.traced_block();
    const bool is_new = std::exchange(latest_, block.footprint.get()) != block.footprint.get();
    if (is_new) choose_candidates(instance);
    if (blocks_to_pass_ != 0) --blocks_to_pass_;
    u32 joining = 0;
    for (const u32 number : Lanes{candidates_}) {
        BlockJoiner& joiner = *listeners_[number].block_joiner;
        if ((blocks_to_pass_ == 0 || !joiner.looks_at_results()) && joiner.can_join(block)) joining |= 1U << number;
    }
    if (is_new || joining != joining_) find_listeners(instance, joining);
    // A batch has no journal.
    const bool is_batch = instance.blocks() > 1;
    if (is_batch && deferring_ != 0) return false;
    if (const Ending ending = play_once(instance); ending != Ending::not_accepted) return ending == Ending::played;

    if (is_batch) return false;
    blocks_to_pass_ = u64{1} << std::min(refusals_++, most_doublings);
    find_listeners(instance, joining & ~inspecting_);
    return instance.place(execution_, index) && play_once(instance) == Ending::played;
}

TracePlayer::Ending TracePlayer::play_once(TraceInstance& instance) {
    const BlockTrace& trace = instance.trace();
    const TracedBlock block = instance.traced_block();
    for (const auto& [joiner, line] : joined_)
        if (!joiner->can_join(line->loads, instance.shift_of(line->base))) return Ending::departed;
    if (monitor_joiner_ != nullptr && !trace.may_fail) monitor_joiner_->on_whole_block(block);
    const bool has_backup = inspecting_ != 0 && !journals_known_;
    if (has_backup) exchange_backup(block, false);
    journal_.clear();
    kept_size_ = 0;
    counts_before_.clear();
    std::vector<Counts>& counts = execution_.counts();
    for (const u32 counter : trace.counters) counts_before_.push_back(counts[counter]);
    has_counts_ = has_counts_ || !trace.counters.empty();

    UpdateLog* const log = execution_.update_log();
    const auto [updates, lanes] =
        log != nullptr ? std::array{log->updates.size(), log->lanes.size()} : std::array<std::size_t, 2>{};

    Ending ending = run_steps(instance) ? Ending::played : Ending::departed;
    for (const u32 number : Lanes{inspecting_})
        if (ending == Ending::played && !listeners_[number].block_joiner->accepts(block)) ending = Ending::not_accepted;
    if (ending == Ending::played) {
        instance.count_play(execution_.machine());
        if (deferring_ != 0 && !journal_.empty()) send_deferred(trace, instance.block());
        send_joined(instance);
        for (const u32 number : Lanes{joining_}) listeners_[number].block_joiner->on_whole_block(block);
        return ending;
    }
    undo();
    if (has_backup) exchange_backup(block, true);
    if (log != nullptr) {
        log->updates.resize(updates);
        log->lanes.resize(lanes);
    }
    for (std::size_t i = 0; i < trace.counters.size(); ++i) counts[trace.counters[i]] = counts_before_[i];
    return ending;
}

void TracePlayer::undo() {
    for (auto entry = journal_.rbegin(); entry != journal_.rend(); ++entry) {
        WarpAccess& access = entry->access;
        if (!changes_memory(access)) continue;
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
    for (const u32 listener : Lanes{deferring_}) listeners_[listener].observer->on_block_start(event);
    auto sync_point = trace.sync_points.begin();
    for (Entry& entry : journal_) {
        const auto step = static_cast<std::size_t>(entry.step - trace.steps.data());
        for (; sync_point != trace.sync_points.end() && sync_point->steps_before <= step; ++sync_point)
            for (const u32 listener : Lanes{deferring_})
                send_sync_point(*sync_point, execution_, block, *listeners_[listener].observer);
        WarpAccess& access = entry.access;
        access.offsets = reinterpret_cast<const s64*>(kept_.data() + entry.offsets);
        if (access.values != nullptr) access.values = kept_.data() + entry.values;
        const BlockTrace::Origin origin = trace.origins[step];
        const WarpView view =
            execution_.view_of_past(block, block.warps[origin.warp], entry.step->op->pc, origin.instruction);
        for (const u32 listener : Lanes{deferring_})
            listeners_[listener].speculation->on_deferred(view, access, kept_.data() + entry.replaced);
    }
    for (const u32 listener : Lanes{deferring_}) listeners_[listener].observer->on_block_end(event);
}

void TracePlayer::hand_over_counts() {
    if (!std::exchange(has_counts_, false)) return;
    std::vector<Counts>& counts = execution_.counts();
    for (std::size_t counter = 0; counter < counts.size(); ++counter)
        grid_.counts()[counter] += std::exchange(counts[counter], {});
}

}  // namespace warpchalk
