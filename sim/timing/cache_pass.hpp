// Puts the requests of blocks that are resident together through one L1, and sums up what goes on to L2.
#pragma once

#include <array>
#include <map>
#include <span>
#include <unordered_map>

#include "sim/timing/block_sampler.hpp"
#include "sim/timing/l1_cache.hpp"
#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// A machine instruction's request to global or local memory.
struct CachedRequest {
    u32 access = 0;  // Into Workload::accesses.
    u32 phase = 0;   // How many barriers its warp has passed.
    u32 array = 0;
    u32 first_part = 0;
    u32 parts = 0;
    bool skips_l1 = false;
};

struct WarpRequests {
    std::vector<CachedRequest> requests;
    std::vector<LinePart> parts;
};

// The words of all the pieces of `bytes` bytes that `words` touch.
u32 whole_pieces(u32 words, u32 bytes);

class CachePass {
public:
    CachePass(Workload& workload, std::size_t l1_lines);

    // Of one block after another, each of which stands for `share` of the grid. L1 keeps what they leave.
    void serve(std::span<const WarpRequests> warps, double share);
    void empty_l1() { l1_ = L1Cache(l1_lines_); }
    // After the last of them.
    void count_crowding(u64 blocks_in_grid);

    // For each allocation, its place in Workload::footprints.
    const std::map<u32, u16>& footprints() const { return footprints_; }

private:
    static constexpr u32 most_sectors = 8;

    // What the blocks that are being served have done to a line in L2.
    struct Touched {
        u32 words = 0;
        u32 written = 0;
        double at = 0;
        std::array<float, most_sectors> longest_rest{};  // Of the line, since each sector was written.
    };
    // Of the atomics of the sample that wait for each other.
    struct Queue {
        u16 footprint = 0;
        double turns = 0;
        std::map<u32, double> by_block;
    };

    void serve(const CachedRequest& request, std::span<const LinePart> parts, u32 warp);
    u32 missed_words(const LinePart& part, const CachedRequest& request, u32 warp, Access& access);
    void pass_to_l2(Footprint& footprint, u64 line, u32 read, u32 written);
    void queue_atomics(const Access& access, std::span<const LinePart> parts, u32 warp);
    void count_crowding(const std::map<u64, Queue>& queues, u64 blocks_in_grid, double Footprint::* crowding);

    Workload& workload_;
    const MachineTiming& timing_;
    u32 sector_bytes_;
    double short_distance_;
    std::size_t l1_lines_;
    L1Cache l1_;
    std::map<u32, u16> footprints_;
    u16 latest_global_ = 0;
    std::unordered_map<u64, Touched> touched_;
    std::map<u64, Queue> queues_;
    std::map<u64, Queue> sectors_;  // Only of sums of floats.
    double share_ = 0;
    double traffic_ = 0;  // Bytes to and from L2, for each of the blocks that are being served.
    double distinct_ = 0;
    u32 blocks_together_ = 0;
    u32 blocks_before_ = 0;
    u32 round_ = 0;
};

}  // namespace warpchalk::timing
