// For a Speculation that needs to know only which bytes each line's plain loads read, and not which thread read them.
// Where no other observer wants an array's loads, a block that follows a trace tells of them all at once.
#pragma once

#include <vector>

#include "sim/machine/warp_view.hpp"

namespace warpchalk {

// What one line read of one array, in the block that a trace was recorded from.
struct JoinedLoads {
    struct Stretch {
        Address address = 0;
        u64 size = 0;
    };

    Region region;
    std::vector<Stretch> stretches;
};

class LoadJoiner {
public:
    virtual ~LoadJoiner() = default;

    // Another block reads `shift` bytes further on. If this is false, the interpreter runs it.
    virtual bool can_join(const JoinedLoads& loads, u64 shift) const = 0;
    // Once the block has run. `warp` is at the first of these loads.
    virtual void on_joined(const WarpView& warp, const JoinedLoads& loads, u64 shift) = 0;
};

}  // namespace warpchalk
