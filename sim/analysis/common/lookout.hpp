// Watches a real launch for cheap signs that a block deserves to be replayed as written.
#pragma once

#include <vector>

#include "sim/machine/observer.hpp"

namespace warpchalk {

// What one block overwrote in global memory, in the order of its writes.
struct Overwritten {
    struct Stretch {
        Address address = 0;
        std::size_t size = 0;
    };

    std::vector<Stretch> stretches;
    std::vector<std::byte> bytes;  // Of each stretch in turn.
};

struct SuspectBlock {
    u64 block = 0;
    Overwritten overwritten;
};

class Lookout : public Observer {
public:
    using Observer::Observer;

    // Once the launch has stopped. They are the same whichever shortcuts it took.
    virtual std::vector<SuspectBlock> take_suspects() = 0;
};

}  // namespace warpchalk
