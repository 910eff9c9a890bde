// The ordering rules at their plainest: a full vector clock for every thread, and every access kept for every byte.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/machine/observer.hpp"

namespace warpchalk::testing {

class RaceOracle final : public Observer {
public:
    RaceOracle(u32 block_count, u32 threads);

    const std::set<u32>& racing_lines() const { return racing_lines_; }

    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_barrier_arrival(const WarpView& warp, const BarrierArrival& arrival) override;
    void on_barrier_release(const WarpView& warp, u32 barrier) override;
    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override;
    void on_fence(const WarpView& warp, LaneMask lanes, Scope scope) override;

private:
    using Times = std::vector<u32>;

    struct Knowledge {
        Times known;
        Times fenced_for_block;
        Times fenced_for_grid;
        // What relaxed reads have found, and a fence would acquire.
        Times seen_in_block;
        Times seen_in_grid;

        void join(const Knowledge& other);
    };
    struct Moment {
        u32 thread = 0;
        u32 time = 0;
    };
    struct Touch {
        std::vector<Moment> moments;  // Its own, and for an atomic write those of the reads that observed it.
        u32 line = 0;
        bool writes = false;
        bool atomic = false;
        bool block_scope = false;
    };
    struct Gathering {
        Knowledge brought;
        std::vector<u32> waiting;
    };
    static constexpr u64 whole_grid = ~u64{0};
    using Place = std::pair<u64, Address>;  // With a block, or `whole_grid`.

    u32 thread_of(const WarpView& warp, u32 lane) const;
    void bring(Knowledge& into, u32 thread);
    void meet(const std::vector<u32>& threads);
    void touch_byte(const Place& byte, const Touch& touch, bool observes);

    u32 block_threads_;
    std::vector<Knowledge> threads_;
    std::map<Place, std::vector<Touch>> touches_;
    std::map<Place, Times> released_;
    std::map<std::pair<u64, u32>, Gathering> barriers_;
    std::set<u32> racing_lines_;
};

}  // namespace warpchalk::testing
