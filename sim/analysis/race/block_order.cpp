#include "sim/analysis/race/block_order.hpp"

#include <algorithm>
#include <utility>

#include "sim/model/machine.hpp"

namespace warpchalk::race {
namespace {

// The parties of a clock are threads, whole warps, whole blocks, and the copies that signal an mbarrier.
constexpr u32 party_bits = 11;
constexpr u32 first_warp_party = 1024;

constexpr u64 thread_party(u64 block, u32 thread) {
    return block << party_bits | thread;
}
constexpr u64 warp_party(u64 block, u32 warp) {
    return thread_party(block, first_warp_party + warp);
}
constexpr u64 block_party(u64 block) {
    return thread_party(block, (1U << party_bits) - 1);
}

// Two mbarriers that share a party can hide a race, but not make one up.
constexpr u64 mbarrier_party(u64 block, Address mbarrier) {
    constexpr u32 first = 1536;
    constexpr u32 count = 509;
    return thread_party(block, first + static_cast<u32>(mbarrier / sizeof(u64) % count));
}

// Joins one clock into many, which are mostly the same as their neighbours.
class RepeatedJoin {
public:
    explicit RepeatedJoin(const Clock& addition) : addition_(addition), result_(addition) {}

    void into(Clock& clock) {
        if (!clock.is(input_)) {
            input_ = clock;
            result_ = clock;
            result_.join(addition_);
        }
        clock = result_;
    }

private:
    const Clock& addition_;
    Clock input_;
    Clock result_;
};

void copy_release(const Releases& releases, Address address, Clock& known) {
    if (const auto found = releases.find(address); found != releases.end()) known.join(found->second);
}

void leave_release(Releases& releases, Address address, const Clock& clock, bool replaces) {
    if (replaces) releases.erase(address);
    if (!clock.empty()) releases[address].join(clock);
}

}  // namespace

BlockOrder::BlockOrder(const Launch& launch)
    : warp_size_(launch.machine().warp_size),
      thread_count_(static_cast<u32>(launch.block.count())),
      synced_at_((thread_count_ + warp_size_ - 1) / warp_size_) {}

void BlockOrder::start(u64 block) {
    block_ = block;
    now_ = 0;
    passed_at_ = 0;
    relaxed_place_ = 0;
    std::ranges::fill(synced_at_, 0);
    common_ = {};
    threads_.clear();
    groups_.clear();
    if (!releases_.empty()) releases_ = {};
}

BlockOrder::Thread& BlockOrder::thread(u32 warp, u32 lane) {
    if (threads_.empty()) threads_.resize(thread_count_);
    return threads_[warp * warp_size_ + lane];
}

LaneMask BlockOrder::lanes_of(u32 warp) const {
    return first_lanes(std::min(warp_size_, thread_count_ - warp * warp_size_));
}

LaneMask BlockOrder::preceding(const Event& event, LaneMask lanes, u32 warp, u32 lane) const {
    if (plainly_precedes(event, warp)) return lanes;
    LaneMask before = event.block == block_ && event.warp == warp ? lanes & lane_bit(lane) : 0;
    const Clock* own = threads_.empty() ? nullptr : &threads_[warp * warp_size_ + lane].known;
    for (const Clock* clock : {&common_.known, own})
        if (clock != nullptr && before != lanes) before |= lanes_known(*clock, event, lanes & ~before);
    return before;
}

LaneMask BlockOrder::lanes_known(const Clock& clock, const Event& event, LaneMask lanes) const {
    if (clock.empty()) return 0;
    if (event.time < clock.time_of(block_party(event.block)) ||
        event.time < clock.time_of(warp_party(event.block, event.warp)))
        return lanes;
    LaneMask known = 0;
    for (const u32 lane : Lanes{lanes})
        if (event.time < clock.time_of(thread_party(event.block, event.warp * warp_size_ + lane)))
            known |= lane_bit(lane);
    return known;
}

bool BlockOrder::lacks_only_acquire(const Event& event, u32 event_lane, u32 warp, u32 lane) const {
    const auto knows = [&](const Clock& clock) { return lanes_known(clock, event, lane_bit(event_lane)) != 0; };
    return std::ranges::any_of(common_.unacquired, knows) ||
           (!threads_.empty() && std::ranges::any_of(threads_[warp * warp_size_ + lane].unacquired, knows));
}

void BlockOrder::add_lanes(Clock& clock, u32 warp, LaneMask lanes, Time time) const {
    if (lanes == lanes_of(warp)) return clock.advance(warp_party(block_, warp), time);
    for (const u32 lane : Lanes{lanes}) clock.advance(thread_party(block_, warp * warp_size_ + lane), time);
}

// Apart from its own accesses.
Clock BlockOrder::all_before(u32 warp, const Thread& one) const {
    Clock clock = one.known;
    clock.join(common_.known);
    clock.advance(block_party(block_), passed_at_);
    if (synced_at_[warp] > passed_at_) clock.advance(warp_party(block_, warp), synced_at_[warp]);
    return clock;
}

Clock BlockOrder::fenced_by(u32 warp, u32 lane, Scope scope) {
    Clock clock = common_.fenced[static_cast<u32>(scope)];
    if (threads_.empty()) return clock;
    const Fence& fence = thread(warp, lane).fences[static_cast<u32>(scope)];
    clock.join(fence.before);
    add_lanes(clock, warp, lane_bit(lane), fence.at);
    return clock;
}

void BlockOrder::give(Pool& pool, u32 warp, LaneMask lanes) {
    if (threads_.empty()) return;
    const auto join_each = [&](Clock& into, const auto& clock_of) {
        const Clock* latest = &into;
        for (const u32 lane : Lanes{lanes}) {
            const Clock& clock = clock_of(thread(warp, lane));
            if (!clock.is(*latest)) into.join(clock);
            latest = &clock;
        }
    };
    join_each(pool.known, [](const Thread& one) -> const Clock& { return one.known; });
    for (u32 scope = 0; scope < pool.fenced.size(); ++scope) {
        join_each(pool.fenced[scope], [&](const Thread& one) -> const Clock& { return one.fences[scope].before; });
        if (relaxed_place_ != 0)
            join_each(pool.unacquired[scope], [&](const Thread& one) -> const Clock& { return one.unacquired[scope]; });
        for (LaneMask left = lanes; left != 0;) {
            const Time at = thread(warp, lowest_lane(left)).fences[scope].at;
            LaneMask together = 0;
            for (const u32 lane : Lanes{left})
                if (thread(warp, lane).fences[scope].at == at) together |= lane_bit(lane);
            if (at != 0) add_lanes(pool.fenced[scope], warp, together, at);
            left &= ~together;
        }
    }
}

void BlockOrder::take(const Pool& pool, u32 warp, LaneMask lanes) {
    if (!pool.known.empty()) {
        RepeatedJoin join(pool.known);
        for (const u32 lane : Lanes{lanes}) join.into(thread(warp, lane).known);
    }
    for (u32 scope = 0; scope < pool.fenced.size(); ++scope) {
        if (!pool.unacquired[scope].empty()) {
            RepeatedJoin join(pool.unacquired[scope]);
            for (const u32 lane : Lanes{lanes}) join.into(thread(warp, lane).unacquired[scope]);
        }
        if (pool.fenced[scope].empty()) continue;
        RepeatedJoin join(pool.fenced[scope]);
        for (const u32 lane : Lanes{lanes}) join.into(thread(warp, lane).fences[scope].before);
    }
}

void BlockOrder::pool_threads() {
    for (u32 warp = 0; warp < synced_at_.size(); ++warp) give(common_, warp, lanes_of(warp));
    threads_.clear();
}

void BlockOrder::arrive(u32 warp, const BarrierArrival& arrival, bool counted) {
    groups_.resize(Block::barrier_count);
    SyncGroup& group = groups_[arrival.barrier];
    if (arrival.waits) {
        group.waiting.emplace_back(warp, arrival.lanes);
        group.waiting_threads += lane_count(arrival.lanes);
    }
    group.counted = counted;
    if (!counted) return;
    give(group.pool, warp, arrival.lanes);
    add_lanes(group.pool.known, warp, arrival.lanes, ++now_);
    group.pool.known.advance(warp_party(block_, warp), synced_at_[warp]);
}

bool BlockOrder::holds_whole_block(u32 barrier) const {
    return !groups_[barrier].counted || groups_[barrier].waiting_threads == thread_count_;
}

void BlockOrder::release(u32 barrier) {
    const bool whole = holds_whole_block(barrier);
    const SyncGroup group = std::exchange(groups_[barrier], {});
    if (whole) return pass_barrier();
    for (const auto& [warp, lanes] : group.waiting) take(group.pool, warp, lanes);
}

void BlockOrder::sync_lanes(u32 warp, LaneMask lanes) {
    if (moves_only_standing(warp, lanes)) {
        synced_at_[warp] = ++now_;
        return;
    }
    lanes &= lanes_of(warp);
    Pool pool;
    if (lanes == lanes_of(warp)) {
        synced_at_[warp] = ++now_;
    } else {
        add_lanes(pool.known, warp, lanes, ++now_);
    }
    give(pool, warp, lanes);
    take(pool, warp, lanes);
}

void BlockOrder::fence(u32 warp, LaneMask lanes, Scope scope) {
    for (u32 covered = 0; relaxed_place_ != 0 && covered <= static_cast<u32>(scope); ++covered) {
        RepeatedJoin join(common_.unacquired[covered]);
        for (const u32 lane : Lanes{lanes}) {
            Thread& one = thread(warp, lane);
            one.known.join(std::exchange(one.unacquired[covered], {}));
            if (!common_.unacquired[covered].empty()) join.into(one.known);
        }
    }
    Fence fence{.at = ++now_};
    const Thread* previous = nullptr;
    for (const u32 lane : Lanes{lanes}) {
        Thread& one = thread(warp, lane);
        if (previous == nullptr || !one.known.is(previous->known)) fence.before = all_before(warp, one);
        previous = &one;
        for (u32 covered = 0; covered <= static_cast<u32>(scope); ++covered) one.fences[covered] = fence;
    }
}

void BlockOrder::acquire(u32 warp, u32 lane, Address address, const Releases* grid) {
    Clock released;
    copy_release(releases_, address, released);
    if (grid != nullptr) copy_release(*grid, address, released);
    if (!released.empty()) thread(warp, lane).known.join(released);
}

void BlockOrder::read_relaxed(u32 warp, u32 lane, Address address, const Releases* grid, u32 place) {
    for (const auto& [scope, releases] : {std::pair{Scope::block, &std::as_const(releases_)}, {Scope::device, grid}}) {
        if (releases == nullptr || !releases->contains(address)) continue;
        copy_release(*releases, address, thread(warp, lane).unacquired[static_cast<u32>(scope)]);
        relaxed_place_ = place;
    }
}

Time BlockOrder::signal(Address mbarrier) {
    releases_[mbarrier].advance(mbarrier_party(block_, mbarrier), ++now_);
    return now_;
}

bool BlockOrder::has_seen_signal(Address mbarrier, Time time, u32 warp, u32 lane) const {
    const u64 party = mbarrier_party(block_, mbarrier);
    return (!threads_.empty() && time <= threads_[warp * warp_size_ + lane].known.time_of(party)) ||
           time <= common_.known.time_of(party);
}

void BlockOrder::publish(u32 warp, u32 lane, Address address, const WarpAccess& access, Releases* grid) {
    const bool replaces = access.kind == AccessKind::store;
    const bool releases = access.semantics.ordering >= Ordering::release;
    Clock clock = releases ? all_before(warp, thread(warp, lane)) : fenced_by(warp, lane, Scope::block);
    if (releases) add_lanes(clock, warp, lane_bit(lane), ++now_);
    leave_release(releases_, address, clock, replaces);
    if (grid != nullptr)
        leave_release(*grid, address, releases ? clock : fenced_by(warp, lane, Scope::device), replaces);
}

}  // namespace warpchalk::race
