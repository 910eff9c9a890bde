// When the accesses of one SM are served, as they queue for the banks, the way to L2, L2 and DRAM.
#pragma once

#include <algorithm>
#include <deque>

#include "sim/timing/sm_job.hpp"

namespace warpchalk::timing {

// L2 or DRAM. By Little's law, what is on its way tells how busy it is, and so how long its queues are.
class LoadedLevel {
public:
    LoadedLevel(std::span<const Loading> loadings, double idle_latency) : loadings_(loadings), idle_(idle_latency) {}

    // What the queues add, for a request that takes up so many cycles.
    double delay(double cycles, double now) {
        for (; !requests_.empty() && requests_.front().until <= now; requests_.pop_front())
            in_hand_ -= requests_.front().cycles;
        const auto above =
            std::ranges::upper_bound(loadings_.begin() + 1, loadings_.end() - 1, in_hand_, {}, &Loading::in_hand);
        const double share = std::min((in_hand_ - above[-1].in_hand) / (above->in_hand - above[-1].in_hand), 1.0);
        const double added = above[-1].delay + share * (above->delay - above[-1].delay);
        in_hand_ += cycles;
        requests_.push_back({now + idle_ + added, cycles});
        return added;
    }

private:
    struct InHand {
        double until = 0;
        double cycles = 0;
    };

    std::span<const Loading> loadings_;
    double idle_;
    std::deque<InHand> requests_;
    double in_hand_ = 0;
};

class MemoryQueues {
public:
    struct Served {
        double taken = 0;  // It has left the scheduler's queue.
        double sent = 0;   // It has left the SM.
        double dram_delay = 0;
        double done = 0;        // But for the latency of a hit, which is its instruction's.
        double held_until = 0;  // The queue of atomics is so full that nothing else leaves the SM before this.
    };

    explicit MemoryQueues(const SmJob& job)
        : memory_(timing_of(*job.workload->machine).memory),
          l2_(job.l2_loadings, memory_.l2_read_curve[0].cycles),
          dram_(job.dram_loadings, memory_.dram_read_curve[0].cycles) {}

    // Accesses come in the order of their times.
    Served serve(const Demand& demand, double now) {
        const Resource first = demand.route == Route::constant ? Resource::constant_cache : Resource::banks;
        const double taken = std::max(now, free(first));
        free(first) = taken + demand[first];
        if (!demand.leaves_sm) return {taken, taken, 0, taken + demand.latency};

        // The banks and the port work on a request at the same time, and one that the port cannot take holds up all.
        const double leaving = std::max(taken, free(Resource::port_out));
        const double sent = free(Resource::port_out) = leaving + demand[Resource::port_out];
        free(Resource::banks) = std::max(free(Resource::banks), sent - port_depth);

        double served = std::max(leaving, free(Resource::port_in));
        free(Resource::port_in) = served + demand[Resource::port_in];
        const double unqueued = served + l2_.delay(std::max(demand[Resource::network], demand[Resource::l2]), served) *
                                             (1 - demand.dram_wait);
        for (const Resource shared : {Resource::network, Resource::l2, Resource::atomic_queue})
            served = std::max(served, share(shared, demand[shared], leaving));
        const double delay =
            demand[Resource::dram] + demand.dram_wait > 0 ? dram_.delay(demand[Resource::dram], served) : 0;
        const double done = std::max(served, unqueued) + demand.dram_wait * delay;
        served = std::max(served, share(Resource::dram, demand[Resource::dram], leaving));
        // Writes are not waited for, but there is room for only so many.
        const double room = std::max(memory_.l2_latency, atomics_on_their_way * demand[Resource::atomic_queue]);
        if (demand.kind != AccessKind::load) free(Resource::port_out) = std::max(sent, served - room);
        const bool holds_up = demand.kind == AccessKind::atomic && served - room > sent;
        return {taken, sent, delay, std::max(served, done) + demand.latency, holds_up ? served - room : 0};
    }

    // Gives the time at which it has been counted.
    double count_arrival(double cycles, double now) {
        return free(Resource::constant_cache) = std::max(free(Resource::constant_cache), now) + cycles;
    }

    // L2 may keep what it has yet to write to DRAM.
    double drained() const {
        return *std::max_element(free_.begin(), free_.begin() + static_cast<std::ptrdiff_t>(Resource::dram));
    }

private:
    static constexpr double port_depth = 64;
    static constexpr double atomics_on_their_way = 4;

    double& free(Resource resource) { return free_[static_cast<std::size_t>(resource)]; }

    // The SMs do not all ask at the same moment, so one may use at once what it has lately left unused.
    double share(Resource resource, double cycles, double now) {
        if (cycles == 0) return now;
        const double start = std::max(free(resource), now - memory_.dram_latency);
        free(resource) = start + cycles;
        return start;
    }

    const MemoryTiming& memory_;
    std::array<double, resource_count> free_{};
    LoadedLevel l2_;
    LoadedLevel dram_;
};

}  // namespace warpchalk::timing
