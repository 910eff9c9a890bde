// A vector clock: for each party, the time before which its accesses are known to have happened.
//
// Clocks are immutable and share their parts, so that one which passes through a million blocks costs each of them
// only its own entries.
#pragma once

#include <memory>

#include "sim/base/types.hpp"

namespace warpchalk::race {

// Counts the synchronisations of one block.
using Time = u32;

class Clock {
public:
    struct Node;

    bool empty() const { return root_ == nullptr; }
    // Whether it is the very same clock; two that were built apart may be equal all the same.
    bool is(const Clock& other) const { return root_ == other.root_; }
    // 0 for a party that it knows nothing of.
    Time time_of(u64 party) const;

    void advance(u64 party, Time time);
    void join(const Clock& other);

private:
    std::shared_ptr<const Node> root_;
};

}  // namespace warpchalk::race
