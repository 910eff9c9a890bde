// A BlockScript in the making. It knows which lanes of which registers vary, and sees to it that a step finds the fixed
// values that it reads, although the instructions that computed them are left out.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/machine/script/block_script.hpp"

namespace warpchalk {

class ScriptDraft {
public:
    // `block` is about to start.
    ScriptDraft(const Launch& launch, const Block& block);

    // The instruction that the calls below are about.
    void move_to(BlockScript::Origin origin) { origin_ = origin; }

    bool varies(Slot slot, LaneMask lanes) const { return (cell_of(slot).varying & lanes) != 0; }
    // An instruction that is left out has given these lanes a fixed value, which `registers` now hold.
    void fix(Slot slot, LaneMask lanes, const std::byte* registers);
    // Before and after a step that reads or writes these lanes.
    void read(Slot slot, LaneMask lanes);
    void write(Slot slot, LaneMask lanes);

    void add_step(Handler run, const Op& op, LaneMask lanes);
    // A step that stops the script unless the guard of `op` holds in just the `enabled` among the `active` lanes.
    void add_check(const Op& op, LaneMask active, LaneMask enabled);
    // For an `ld` or `st` with fixed addresses in shared memory.
    void add_known_transfer(const Op& op, const WarpAccess& access);
    void add_meeting(BlockScript::Meeting meeting);

    bool is_too_long() const;
    // It leaves `instructions` and the counts to the caller.
    std::unique_ptr<BlockScript> finish();

private:
    static constexpr u32 no_cell = ~u32{0};

    // One register of one warp.
    struct Cell {
        LaneMask varying = 0;
        LaneMask stale = ~LaneMask{0};  // Its fixed value is not in the register when the script is played.
        u32 writers = 0;                // Steps.
    };
    struct Line {
        ScriptStep step;
        BlockScript::Origin origin;
        u32 restores = no_cell;
    };

    u32 index_of(Slot slot) const { return slot_numbers_[slot / sizeof(LaneMask)]; }
    u32 cell_number(Slot slot) const { return origin_.warp * static_cast<u32>(layout_.slots.size()) + index_of(slot); }
    const Cell& cell_of(Slot slot) const { return cells_[cell_number(slot)]; }
    u32 bytes_of(Slot slot) const;
    void restore(Slot slot);
    // Steps share their Ops, so that a long script still fits the processor's cache. `key_` says which are alike.
    template <class Make>
    const Op& intern(const Make& make);
    template <class... Parts>
    void begin_key(const Parts&... parts);

    const Launch& launch_;
    const FrameLayout& layout_;
    u32 cell_count_;
    std::vector<u32> slot_numbers_;
    std::vector<Cell> cells_;
    std::vector<AlignedBytes> fixed_values_;  // By warp, laid out as its frame.
    std::unique_ptr<BlockScript> script_ = std::make_unique<BlockScript>();
    std::vector<Line> lines_;
    BlockScript::Origin origin_;
    u64 restored_bytes_ = 0;

    std::string key_;
    std::unordered_map<std::string, const Op*> interned_;
    std::unordered_map<std::string, AccessPattern*> patterns_;
};

}  // namespace warpchalk
