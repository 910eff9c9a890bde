// What is kept of the accesses that the memory refused.
#pragma once

#include <optional>
#include <vector>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

struct RefusedLane {
    ThreadId thread;
    Address address = 0;
};

// The refused accesses of one kind to one array on one line.
struct RefusedAccess {
    Occurrence occurrence;  // The first.
    FaultKind fault = FaultKind::out_of_bounds;
    AccessKind kind = AccessKind::load;
    u32 width = 0;
    std::optional<Region> region;
    std::vector<RefusedLane> earliest;  // A few dozen.
    RefusedLane lowest;
    RefusedLane highest;

    Address address() const { return earliest.front().address; }
};

// A finding's words.
struct FaultWords {
    std::string action;  // What follows "Block 2, thread 5".
    std::vector<std::string> details;
    std::string advice;
};

}  // namespace warpchalk
