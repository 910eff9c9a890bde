// Runs a few blocks of a launch, notes each warp's path and the shape of its accesses, and undoes them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/as_written/trial.hpp"
#include "sim/assembled/machine_path.hpp"
#include "sim/timing/workload.hpp"

namespace warpchalk::timing {

// The array of a request to local memory, whose lines are numbered within one warp's.
inline constexpr u32 local_array = ~u32{0};

// The words of one cache line that a request touches.
struct LinePart {
    u64 line = 0;
    u32 words = 0;
};

struct SampledRequest {
    u32 step = 0;  // Into SampledWarp::path.
    Space space = Space::global;
    AccessKind kind = AccessKind::load;
    bool skips_l1 = false;
    bool is_float = false;  // Of an atomic, as are these:
    u8 sharers = 1;         // the most lanes that have one address,
    u16 word = 0;           // and the low bits of that word's number.
    u16 passes = 1;         // Through the banks of shared memory, or the constant cache.
    u16 ideal = 1;
    u16 turns = 0;  // Of an atomic: a sector, or all banks, can serve one lane for each word at a time.
    u32 asked_bytes = 0;
    u32 array = 0;       // The allocation.
    u32 first_part = 0;  // Into SampledWarp::parts.
    u32 parts = 0;
};

struct SampledWarp {
    std::vector<assembled::PtxStep> path;
    std::vector<SampledRequest> requests;
    std::vector<LinePart> parts;
};

struct SampledBlock {
    u64 index = 0;
    u64 instructions = 0;
    u64 effort = 0;  // What it cost to take, in instructions.
    bool whole = false;
    bool has_uncounted = false;  // Accesses, such as a texture's or a bulk copy's.
    std::vector<SampledWarp> warps;
};

// How much of its warp an instruction lacked, because of a branch.
struct Idleness {
    double executions = 0;
    double idle = 0;  // The sum of the shares.
    Pc branch = no_pc;
};

class BlockSampler final : private Observer {
public:
    BlockSampler(const Launch& launch, GlobalMemory& memory, const assembled::MachineKernel& code);

    // It stops short after `most` instructions, or where the block waits for one that is not running.
    SampledBlock take(u64 block, u64 most);
    // Likewise but quicker, with no paths.
    SampledBlock take_accesses(u64 block, u64 most);
    // For blocks that wait for each other: the whole grid runs, and those that are chosen are noted.
    std::vector<SampledBlock> take_together(std::span<const u64> chosen, u64 most);

    const std::vector<Idleness>& idleness() const { return idleness_; }  // By Pc.

private:
    struct Split {
        Pc branch = 0;
        LaneMask lanes = 0;
    };
    struct Watched {
        SampledBlock block;
        std::vector<std::vector<Split>> splits;  // By warp.
    };
    // The latest addresses of a shared access that is wider in the machine code, and their cost.
    struct Widened {
        Request request;
        AccessCost cost;
    };

    Watched& watch(u64 block);
    Watched* watched(const WarpView& warp);
    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;
    void on_executed(const WarpView& warp, const Executed& executed) override;
    void on_block_end(const BlockEvent& event) override;
    void note_divergence(std::vector<Split>& splits, Pc pc, const Executed& executed);
    AccessCost shared_cost_at(Pc pc, const WarpAccess& access, u32 width);

    const Launch& launch_;
    std::vector<u32> widths_;  // By Pc: of the machine's access, which may cover its neighbours' too.
    std::map<Pc, Widened> widened_;
    std::vector<Idleness> idleness_;
    std::map<u64, Watched> watched_;
    Watched* alone_ = nullptr;  // While only one block runs.
    Trial trial_;
};

// Adds words to the parts of a request, which start at `first`.
void add_words(std::vector<LinePart>& parts, std::size_t first, u64 line, u32 words);

}  // namespace warpchalk::timing
