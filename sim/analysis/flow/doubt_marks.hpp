// Which of one warp's registers and local bytes hold doubtful values, lane by lane.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

struct DoubtMark {
    u16 doubt = 0;
    u8 lane = 0;  // The one that first held the value.
    bool computed = false;
};

// The doubtful lanes of one value.
struct DoubtMarks {
    LaneMask lanes = 0;
    std::array<DoubtMark, max_lanes> marks{};

    void set(u32 lane, DoubtMark mark) {
        lanes |= lane_bit(lane);
        marks[lane] = mark;
    }
    // A lane that is marked already keeps its mark.
    void include(const DoubtMarks& other, LaneMask among) {
        for (const u32 lane : Lanes{other.lanes & among & ~lanes}) set(lane, other.marks[lane]);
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

struct MarkedValues {
    struct Value {
        ValueHome home;
        DoubtMarks marks;
    };

    std::vector<Value> values;

    void gather(const ValueHome& home, LaneMask among, DoubtMarks& into) const {
        for (const Value& value : values)
            if (value.home == home) into.include(value.marks, among);
    }
    // The `written` lanes of `home` now hold a value with these marks.
    void assign(const ValueHome& home, LaneMask written, const DoubtMarks& marks) {
        auto value = std::ranges::find(values, home, &Value::home);
        if (value == values.end() && (marks.lanes & written) == 0) return;
        if (value == values.end()) value = values.insert(value, {home, {}});
        value->marks.lanes &= ~written;
        value->marks.include(marks, written);
    }
    void keep_only(LaneMask lanes) {
        for (Value& value : values) value.marks.lanes &= lanes;
        std::erase_if(values, [](const Value& value) { return value.marks.lanes == 0; });
    }
};

}  // namespace warpchalk
