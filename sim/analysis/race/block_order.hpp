// Which accesses CUDA's rules put before the next one of each thread of one block.
//
// A barrier of the whole block and a `__syncwarp` of the whole warp only move a time. Anything finer gives the threads
// clocks of their own.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "sim/analysis/race/event.hpp"
#include "sim/machine/block.hpp"

namespace warpchalk::race {

// By address: what is ordered before a thread that reads the value there.
using Releases = std::unordered_map<Address, Clock>;

class BlockOrder {
public:
    explicit BlockOrder(const Launch& launch);

    void start(u64 block);
    u64 block() const { return block_; }
    Time now() const { return now_; }
    Time latest_barrier() const { return passed_at_; }

    // Until threads have clocks, this is all the order that there is. It can be put back, to judge an access late.
    Standing standing(u32 warp) const { return {passed_at_, synced_at_[warp]}; }
    void recall(u32 warp, Standing standing) {
        passed_at_ = standing.passed_at;
        synced_at_[warp] = standing.synced_at;
    }
    bool has_clocks() const { return !threads_.empty() || !common_.known.empty(); }
    // Whether `sync_lanes` would change nothing else.
    bool moves_only_standing(u32 warp, LaneMask lanes) const {
        return threads_.empty() && (lanes_of(warp) & ~lanes) == 0;
    }

    // True if the event is before every lane of that warp. False says nothing.
    bool plainly_precedes(const Event& event, u32 warp) const {
        return event.block == block_ &&
               (event.time < passed_at_ || (event.warp == warp && event.time < synced_at_[warp]));
    }
    // Those of an event's `lanes` that are before this thread.
    LaneMask preceding(const Event& event, LaneMask lanes, u32 warp, u32 lane) const;
    bool is_since_barrier(const Event& event) const { return event.block == block_ && event.time >= passed_at_; }

    // Every thread, even one that has exited, is now before every other.
    void pass_barrier() {
        passed_at_ = ++now_;
        if (!threads_.empty()) pool_threads();
    }
    // For barriers that only some threads take part in.
    void arrive(u32 warp, const BarrierArrival& arrival, bool counted);
    bool holds_whole_block(u32 barrier) const;
    void release(u32 barrier);

    void sync_lanes(u32 warp, LaneMask lanes);
    void fence(u32 warp, LaneMask lanes, Scope scope);
    // `grid` is null for an access that other blocks cannot synchronise with.
    void acquire(u32 warp, u32 lane, Address address, const Releases* grid);
    // What a relaxed read at that place finds is acquired only by a later fence.
    void read_relaxed(u32 warp, u32 lane, Address address, const Releases* grid, u32 place);
    // Whether such a fence would put that lane's event before this thread.
    bool lacks_only_acquire(const Event& event, u32 event_lane, u32 warp, u32 lane) const;
    // Of the latest relaxed read that found a release.
    u32 relaxed_place() const { return relaxed_place_; }
    // An update passes on what was released at the address before; a store replaces it.
    void publish(u32 warp, u32 lane, Address address, const WarpAccess& access, Releases* grid);

    // The end of an asynchronous copy is released at an mbarrier. Even its starter must acquire it there.
    Time signal(Address mbarrier);
    bool has_seen_signal(Address mbarrier, Time time, u32 warp, u32 lane) const;

private:
    // What a thread's latest fence covers: `before`, and its own accesses before `at`.
    struct Fence {
        Clock before;
        Time at = 0;
    };
    struct Thread {
        Clock known;
        std::array<Fence, 2> fences;      // By Scope.
        std::array<Clock, 2> unacquired;  // By the Scope of the fence that it needs.
    };
    // What some threads have in common once they have met. One of them can publish what another has fenced,
    // and acquire what another has read.
    struct Pool {
        Clock known;
        std::array<Clock, 2> fenced;
        std::array<Clock, 2> unacquired;
    };
    struct SyncGroup {
        Pool pool;
        std::vector<std::pair<u32, LaneMask>> waiting;
        u32 waiting_threads = 0;
        bool counted = false;
    };

    Thread& thread(u32 warp, u32 lane);
    LaneMask lanes_of(u32 warp) const;
    LaneMask lanes_known(const Clock& clock, const Event& event, LaneMask lanes) const;
    void add_lanes(Clock& clock, u32 warp, LaneMask lanes, Time time) const;
    Clock all_before(u32 warp, const Thread& one) const;
    Clock fenced_by(u32 warp, u32 lane, Scope scope);
    void give(Pool& pool, u32 warp, LaneMask lanes);
    void take(const Pool& pool, u32 warp, LaneMask lanes);
    void pool_threads();

    u32 warp_size_;
    u32 thread_count_;
    u64 block_ = 0;
    Time now_ = 0;
    Time passed_at_ = 0;
    std::vector<Time> synced_at_;  // By warp.
    Pool common_;
    std::vector<Thread> threads_;  // Empty while none knows more than is common.
    std::vector<SyncGroup> groups_;
    Releases releases_;
    u32 relaxed_place_ = 0;
};

}  // namespace warpchalk::race
