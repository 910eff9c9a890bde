// What L2 holds from one launch, copy or fill to the next, and so how much of a launch's traffic goes on to DRAM.
#pragma once

#include <span>
#include <vector>

#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// What becomes of one Footprint's traffic, for each sector that is asked of L2.
struct DramUse {
    double miss_rate = 0;
    double first_share = 0;  // Of the reads: those of bytes that another SM may have been the last to touch.
    double read_bytes = 0;
    double written_bytes = 0;  // For each sector that is written.
    double scattering = 1;     // Less if a block's requests come back to a line before it leaves.
    double filled_bytes = 0;   // Likewise: what is read, to complete it.
};

class L2Contents {
public:
    explicit L2Contents(const Machine& machine) : memory_(timing_of(machine).memory) {}

    void copied(Address begin, u64 bytes);
    // By Footprint. The launch does the work of `blocks` average blocks, of which `resident` run at a time.
    std::vector<DramUse> launched(const Workload& workload, std::span<const std::byte> arguments, double blocks,
                                  double resident);
    // The share that is still there once so many bytes have been touched.
    double kept_share(double distance) const;

private:
    // Some bytes, spread evenly over a stretch of addresses.
    struct Held {
        Address begin = 0;
        Address end = 0;
        double bytes = 0;
        double readers = 0;  // The blocks, if each stays on its SM for the whole launch and has bytes of its own.
        double at = 0;       // By `clock_`: the middle of the work that brought them.
    };

    // As `kept_share`, of bytes that only one SM asks for. They need no copy in the other half of L2.
    double kept_own_share(double distance) const;
    double lost_bytes(const ReuseDistances& reuse, double blocks_between) const;
    double found_share(const Held& wanted) const;
    void hold(std::span<const Held> touched, double bytes);

    const MemoryTiming& memory_;
    std::vector<Held> held_;  // The latest is last.
    double clock_ = 0;        // Bytes that have been brought in.
};

}  // namespace warpchalk::timing
