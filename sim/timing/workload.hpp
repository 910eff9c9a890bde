// What a launch asks of an SM, as a few of its blocks show it. It depends on nothing that it was made from.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/model/estimate.hpp"
#include "sim/timing/timed_instruction.hpp"

namespace warpchalk::timing {

inline constexpr u32 line_bytes = 128;
inline constexpr u32 word_bytes = 4;
inline constexpr u32 no_access = ~u32{0};

enum class Route : u8 { shared, constant, cached };

// One machine instruction's request, once L1 has served what it can.
struct Access {
    Route route = Route::cached;
    AccessKind kind = AccessKind::load;
    bool follows_miss = false;  // It hits in a line that another warp has only just asked for.
    bool is_spread = false;     // By a cure.
    bool is_float = false;      // These three are as in a SampledRequest.
    u8 sharers = 1;
    u16 word = 0;
    u16 footprint = 0;  // Into Workload::footprints.
    u16 turns = 0;      // Of a global atomic, over all its sectors.
    float passes = 1;   // Through the banks, which shared memory and L1 have in common.
    float ideal_passes = 1;
    float ideal_sectors = 0;
    // These go on to L2.
    float lines = 0;
    float sectors = 0;
    float partial_sectors = 0;  // Of a store.
    float dram_scale = 1;       // Of what the footprint's other sectors cost there.
};

struct AccessMaker {
    u32 instruction = 0;
    float times = 0;  // That an average block makes an access like this one.
};

struct Step {
    u32 instruction = 0;
    u32 access = no_access;
};

struct BlockWork {
    std::vector<std::vector<Step>> warps;  // With most trips of their long loops left out.
    double instructions = 0;               // Of PTX, in all trips.
    double share = 0;                      // Of the grid's blocks, that it stands for.
};

// Bytes, by how many of one block's bytes have been touched since they were, to within a few percent.
using ReuseDistances = std::map<double, double>;

// What an average block does to one allocation beyond L1.
struct Footprint {
    bool is_local = false;
    Address begin = 0;  // Of the stretch that the whole launch keeps within.
    Address end = 0;
    std::optional<u32> argument;  // The offset of one that points into the allocation,
    Address pointer = 0;          // and its value.

    double read_sectors = 0;  // Asked of L2, by atomics too.
    double written_sectors = 0;
    // These count each piece of DRAM once.
    double touched_bytes = 0;
    double read_bytes = 0;  // Before anything is written there.
    double written_bytes = 0;
    double changed_bytes = 0;  // Less, if sectors are written in part.
    double lines = 0;
    double fresh_visits = 0;  // To a line, for a part of it that is new.
    ReuseDistances read_again{};
    ReuseDistances written_again{};

    std::optional<double> unshared;  // The share that its neighbours in the grid do not touch, if that was looked at.
    // The shares of the launch's atomics on it that go through its busiest queue of L2, and to its busiest sector.
    double queue_crowding = 0;
    double sector_crowding = 0;
};

// Of an average block.
struct BlockTotals {
    double instructions = 0;  // Of PTX.
    double machine_instructions = 0;
    double fp32_operations = 0;
    double fp64_operations = 0;
    double tensor_operations = 0;
    double asked_bytes = 0;
    double shared_read_bytes = 0;
    double shared_written_bytes = 0;
    double l1_read_sectors = 0;
    double l1_missed_sectors = 0;
    double l1_written_sectors = 0;
};

// How one instruction was used.
struct InstructionUse {
    double executions = 0;  // In an average block.
    double stands_for = 1;  // Executions, for each one that is left in a BlockWork.
    double trips = 1;       // In a warp that comes to it.
    double idle_share = 0;  // Of its lanes, because of the branch in this line:
    u32 branch_line = 0;
};

struct Workload {
    const Machine* machine = nullptr;
    std::shared_ptr<const TimedCode> code;
    Occupancy occupancy;
    u32 warps_in_block = 0;
    std::vector<BlockWork> blocks;
    u32 cold_blocks = 0;                 // So many come first and find L1 empty, unlike the others.
    std::optional<BlockWork> straggler;  // Far longer than those. It is whole, and in none of the averages.
    double straggler_place = 0;          // The share of the grid that comes before it.
    bool is_cut = false;                 // A block was not followed to its end.
    bool has_uncounted = false;          // It moves bytes that a launch's counts leave out.
    u32 l1_lines = 0;
    std::vector<Access> accesses;
    std::vector<AccessMaker> makers;  // By Access.
    std::vector<Footprint> footprints;
    std::vector<InstructionUse> uses;  // By instruction.
    BlockTotals totals;
    u64 effort = 0;  // What it cost to make, in instructions.
};

// Rounded down to five significant bits, so that numbers which are nearly the same mostly become so.
inline double coarsely(double number) {
    constexpr u64 dropped = (u64{1} << 48) - 1;
    return std::bit_cast<double>(std::bit_cast<u64>(number) & ~dropped);
}

// On the SM that gets the most.
inline u64 blocks_on_an_sm(const Machine& machine, u64 blocks) {
    return (blocks + machine.limits.multiprocessors - 1) / machine.limits.multiprocessors;
}

}  // namespace warpchalk::timing
