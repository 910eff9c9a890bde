// What the step's warp has done lately, as far as its registers go.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "gui/model/session/session.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk::gui {

struct WarpStep {
    Position position = 0;
    Pc pc = 0;
    LaneMask active = 0;
    bool leaves = false;  // A return or an exit, which takes the variables away.
};

// A shuffle, a vote or one of their kin, once it is complete. Its arrays are by lane.
struct LaneExchange {
    Position position = 0;
    std::vector<StackFrame> stack;
    const SourceLine* where = nullptr;
    LaneMask lanes = 0;
    LaneMask answered = 0;  // Those whose results are known.
    std::array<u64, Exchange::lanes> values{};
    std::array<u64, Exchange::lanes> results{};
    std::array<LaneMask, Exchange::lanes> sources{};  // Empty for a lane that reads one that takes no part.
    bool after_access = false;                        // The warp has made one since the exchange before.

    Pc pc() const { return stack.front().pc; }
};

struct LocalWrite {
    u32 width = 0;
    LaneMask lanes = 0;
    LaneMask latest_lanes = 0;
    Position latest = 0;
};

struct WarpHistory {
    std::vector<WarpStep> steps;
    std::deque<LaneExchange> exchanges;    // The latest few.
    Position matrix_step = 0;              // The latest that moved or multiplied fragments; 0 for none.
    std::map<Address, LocalWrite> locals;  // Where an unoptimised build keeps arrays and structs.
    Position since = 0;                    // The warp's step before the present one, as the user steps.
    bool whole = false;                    // It begins with the warp's first step.

    // All the writes to that byte together.
    LocalWrite writes_at(Address address) const;
};

// The moment must have a step.
WarpHistory warp_history(const Session& session);

}  // namespace warpchalk::gui
