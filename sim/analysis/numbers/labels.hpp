// Labels on the values of one block: in registers, in the arguments of calls, and in local and shared memory.
#pragma once

#include <array>
#include <unordered_map>

#include "sim/machine/warp_view.hpp"

namespace warpchalk::numbers {

// Names a bad number. 0 is none.
using Label = u32;

struct LaneLabels {
    LaneMask lanes = 0;
    std::array<Label, max_lanes> labels;

    Label operator[](u32 lane) const { return has_lane(lanes, lane) ? labels[lane] : 0; }
    void set(u32 lane, Label label) {
        lanes = label != 0 ? lanes | lane_bit(lane) : lanes & ~lane_bit(lane);
        labels[lane] = label;
    }
};

class BlockLabels {
public:
    bool empty() const { return warps_.empty(); }

    // Of the warp's innermost frame.
    const LaneLabels& of(const WarpView& warp, Slot slot) const { return held(warp, key_of(warp, slot)); }
    void assign(const WarpView& warp, Slot slot, LaneMask written, const LaneLabels& labels) {
        hold(warp, key_of(warp, slot), written, labels);
    }

    // The bytes are aligned, and local or shared. It gives the first label that any has.
    Label at(const WarpView& warp, u32 lane, Address address, u32 size) const;
    void assign_at(const WarpView& warp, u32 lane, Address address, u32 size, Label label);

    // For each instruction that has been executed: moves labels into a call and out of it.
    void cross_calls(const WarpView& warp, LaneMask active, LaneMask enabled);

private:
    static constexpr u32 page_bytes = 64;
    using Pages = std::unordered_map<u64, std::array<Label, page_bytes>>;
    struct WarpLabels {
        std::unordered_map<u64, LaneLabels> registers;
        Pages local;
    };

    static u64 key_of(const WarpView& warp, Slot slot);
    const LaneLabels& held(const WarpView& warp, u64 key) const;
    void hold(const WarpView& warp, u64 key, LaneMask written, const LaneLabels& labels);
    WarpLabels& own(const WarpView& warp);

    std::vector<WarpLabels> warps_;
    Pages shared_;
};

}  // namespace warpchalk::numbers
