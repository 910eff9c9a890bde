// What one SM is given to do, with the price of each access in the cycles of all that it passes through.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "sim/timing/l2_contents.hpp"
#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// An SM has the first four to itself, and its share of the others.
enum class Resource : u8 {
    banks,           // Of shared memory and L1.
    constant_cache,  // Its unit also gives special registers, and counts arrivals at barriers.
    port_out,
    port_in,
    network,  // That takes requests and stored bytes to L2.
    l2,
    atomic_queue,  // The busiest one.
    dram,
};
inline constexpr std::size_t resource_count = static_cast<std::size_t>(Resource::dram) + 1;

struct Demand {
    std::array<float, resource_count> cycles{};
    float latency = 0;    // If DRAM is idle.
    float dram_wait = 0;  // How likely it is to wait for DRAM.
    Route route = Route::cached;
    AccessKind kind = AccessKind::load;
    bool leaves_sm = false;
    u8 retries = 0;  // Of a sum of floats in shared memory: the lanes that want this word.
    u16 word = 0;

    float& operator[](Resource resource) { return cycles[static_cast<std::size_t>(resource)]; }
    float operator[](Resource resource) const { return cycles[static_cast<std::size_t>(resource)]; }
};

// What a launch is made of. A cure changes a copy of it.
struct Recipe {
    std::shared_ptr<const Workload> workload;
    std::vector<TimedInstruction> instructions;
    std::vector<Access> accesses;
    std::vector<DramUse> dram;  // By Footprint.
    u64 blocks = 0;
    u32 resident = 0;
    double work = 1;  // The launch's instructions, for each that the sample leads one to expect.
};

// What queues add to a level's latency while it has so many cycles of an SM's work in hand.
struct Loading {
    double in_hand = 0;
    double delay = 0;
};

struct SmJob {
    explicit SmJob(const Recipe& recipe);

    std::shared_ptr<const Workload> workload;
    std::vector<TimedInstruction> instructions;
    u64 blocks;
    u32 resident;
    std::vector<Demand> demands;       // By Access.
    std::vector<Loading> l2_loadings;  // Rising.
    std::vector<Loading> dram_loadings;
};

// Of an average block.
struct DramBytes {
    double read = 0;
    double written = 0;
};
DramBytes dram_bytes_of(const Workload& workload, std::span<const DramUse> uses);

}  // namespace warpchalk::timing
