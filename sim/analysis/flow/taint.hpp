// Which of one warp's registers and local bytes hold tainted values, lane by lane.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

struct Taint {
    u16 source = 0;
    u8 lane = 0;  // The one that first held the value.
    bool computed = false;
};

// The tainted lanes of one value.
struct LaneTaints {
    LaneMask lanes = 0;
    std::array<Taint, max_lanes> taints{};

    void set(u32 lane, Taint taint) {
        lanes |= lane_bit(lane);
        taints[lane] = taint;
    }
    // A lane that is tainted already keeps its taint.
    void include(const LaneTaints& other, LaneMask among) {
        for (const u32 lane : Lanes{other.lanes & among & ~lanes}) set(lane, other.taints[lane]);
    }
};

// Where a value is kept. A lane has one stack, so the depth of a call names its frame.
struct ValueHome {
    enum class Kind : u8 { slot, argument, local };

    Kind kind = Kind::slot;
    u32 depth = 0;
    u64 at = 0;    // The Slot; the number of a word among the arguments of a call just made; or an address.
    u32 size = 0;  // This and the line of the store are for local memory.
    u32 line_id = 0;
    bool operator==(const ValueHome&) const = default;
};

struct TaintedValues {
    struct Value {
        ValueHome home;
        LaneTaints taints;
    };

    std::vector<Value> values;

    void gather(const ValueHome& home, LaneMask among, LaneTaints& into) const {
        for (const Value& value : values)
            if (value.home == home) into.include(value.taints, among);
    }
    // The `written` lanes of `home` now hold a value with these taints.
    void assign(const ValueHome& home, LaneMask written, const LaneTaints& taints) {
        auto value = std::ranges::find(values, home, &Value::home);
        if (value == values.end() && (taints.lanes & written) == 0) return;
        if (value == values.end()) value = values.insert(value, {home, {}});
        value->taints.lanes &= ~written;
        value->taints.include(taints, written);
    }
    void keep_only(LaneMask lanes) {
        for (Value& value : values) value.taints.lanes &= lanes;
        std::erase_if(values, [](const Value& value) { return value.taints.lanes == 0; });
    }
};

}  // namespace warpchalk
