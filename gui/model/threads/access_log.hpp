// Which threads touched which bytes of a launch's arrays, and when, packed so that a million threads fit.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "gui/model/run/run.hpp"

namespace warpchalk::gui {

// Consecutive lanes of one access, whose addresses are evenly spaced.
struct AccessRun {
    Position position = 0;
    u64 offset = 0;  // Of the first lane, from Array::begin.
    u64 thread = 0;  // The first lane's, counted through the whole grid.
    s32 stride = 0;
    u16 width = 0;
    u8 lanes = 0;
    AccessKind kind = AccessKind::load;
};

struct ArrayAccesses {
    const inspect::Array* array = nullptr;
    std::vector<AccessRun> runs;  // In order.
    bool stored = false;
    bool updated = false;  // By atomics.

    bool written() const { return stored || updated; }
};

bool same_array(const inspect::Array& one, const inspect::Array& other);

struct AccessLog {
    std::vector<ArrayAccesses> arrays;  // In the order of their first use.
    std::vector<LaneMask> busy;         // Of a whole launch's log: by warp of the grid, the lanes that make any access.
    Position covers_until = 0;          // It holds every block's accesses up to here; 0 if it is of a few blocks.

    // Null if it holds no access to the array.
    const ArrayAccesses* of(const inspect::Array& array) const;
};

std::shared_ptr<const AccessLog> traced_touches(Run& run, const Trace& trace);
// Global and constant memory over a whole launch, or as much of it as is allowed. The first call runs the launch.
std::shared_ptr<const AccessLog> launch_log(Run& run, u32 launch);

struct EarlierWrites {
    bool known = false;    // The earlier launches are short enough to look through.
    bool by_host = false;  // It copied to the array or filled it, or could write it directly.
    std::vector<std::pair<Address, Address>> by_kernels;  // From and up to; in order, and apart.

    bool kernel_wrote(Address address) const;
};

// Of a global array. It may move the replay, which must stand in the launch.
const EarlierWrites& earlier_writes(Run& run, u32 launch, const inspect::Array& array);

}  // namespace warpchalk::gui
