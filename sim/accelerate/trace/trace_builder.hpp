// A BlockTrace in the making. It knows which lanes of which registers are affine or vary, and sees to it that a step
// finds the values that it reads, although the instructions that computed them are left out.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/accelerate/trace/affine.hpp"

namespace warpchalk {

class TraceBuilder {
public:
    // `block` is about to start.
    TraceBuilder(const Launch& launch, const Block& block);

    // The instruction that the calls below are about.
    void move_to(BlockTrace::Origin origin) { origin_ = origin; }

    const FrameLayout& layout() const { return layout_; }
    DeltaTable& deltas() { return deltas_; }
    u32 cell_bytes_of(Slot slot) const { return layout_.slots[index_of(slot)].cell_bytes; }
    // 0 if these lanes are fixed. Empty unless they all have one delta.
    std::optional<u32> delta_of(Slot slot, LaneMask lanes) const;
    bool is_fixed(Slot slot, LaneMask lanes) const { return delta_of(slot, lanes) == 0U; }
    // In the block that is being followed, of the lanes that do not vary.
    const std::byte* values_of(Slot slot) const { return fixed_values_[origin_.warp].data() + slot; }

    // An instruction that is left out has given these lanes a value, which `registers` now hold.
    void fix(Slot slot, LaneMask lanes, u32 delta, const std::byte* registers);
    // Before and after a step that reads or writes these lanes.
    void read(Slot slot, LaneMask lanes);
    void write(Slot slot, LaneMask lanes);

    void add_step(Handler run, const Op& op, LaneMask lanes);
    // If `op` has a guard that is not fixed: a step that stops the trace unless it holds in just these lanes.
    void add_check(const Op& op, LaneMask active, LaneMask enabled);
    // For an `ld` or `st` whose addresses have this delta, which is 0 if they are in shared memory.
    void add_known_transfer(const Op& op, const WarpAccess& access, u32 delta);
    void add_sync_point(BlockTrace::SyncPoint sync_point);

    bool is_too_long() const;
    // It leaves `instructions` and the counts to the caller.
    std::unique_ptr<BlockTrace> finish();

private:
    static constexpr u32 no_cell = ~u32{0};

    // One register of one warp.
    struct Cell {
        LaneMask varying = 0;
        LaneMask affine = 0;
        LaneMask stale = ~LaneMask{0};  // These have not their values when the trace is played.
        u32 delta = 0;
        u32 writers = 0;  // Steps.
    };
    struct Line {
        TraceStep step;
        BlockTrace::Origin origin;
        u32 restores = no_cell;
    };
    // An instruction in a loop mostly accesses as it did the time before, which spares looking its Op up.
    struct LatestTransfer {
        const Op* known = nullptr;
        LaneMask lanes = 0;
        u32 base = 0;
        u32 pattern = 0;
        std::string offsets;
    };

    u32 index_of(Slot slot) const { return slot_numbers_[slot / sizeof(LaneMask)]; }
    u32 cell_number(Slot slot) const { return origin_.warp * static_cast<u32>(layout_.slots.size()) + index_of(slot); }
    const Cell& cell_of(Slot slot) const { return cells_[cell_number(slot)]; }
    u32 bytes_of(Slot slot) const;
    void restore(Slot slot, LaneMask lanes, u32 delta);
    u32 base_of(const WarpAccess& access, u32 delta);
    u32 pattern_of(const WarpAccess& access);
    // Steps share their Ops, so that a long trace still fits the processor's cache. `key_` says which are alike.
    template <class Make>
    const Op& intern(const Make& make);
    template <class... Parts>
    void begin_key(const Parts&... parts);

    const Launch& launch_;
    const FrameLayout& layout_;
    u32 cell_count_;
    std::vector<u32> slot_numbers_;
    std::vector<Cell> cells_;
    std::vector<LatestTransfer> latest_transfers_;  // By Pc.
    DeltaTable deltas_;
    std::vector<AlignedBytes> fixed_values_;  // By warp, laid out as its frame.
    std::unique_ptr<BlockTrace> trace_ = std::make_unique<BlockTrace>();
    std::vector<Line> lines_;
    BlockTrace::Origin origin_;
    u64 restored_bytes_ = 0;

    std::string key_;
    std::unordered_map<std::string, const Op*> interned_;
    std::unordered_map<std::string, u32> patterns_;
};

}  // namespace warpchalk
