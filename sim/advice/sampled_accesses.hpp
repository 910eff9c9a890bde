// What a launch's first block does with shared memory and with atomics, seen by running that block again.
#pragma once

#include <vector>

#include "sim/advice/launch_notes.hpp"
#include "sim/model/access_cost.hpp"

namespace warpchalk::advice {

struct SampledAccess {
    Region region;
    Request request;
    bool on_line = false;  // The subject's.
    bool is_matrix = false;
    u64 times = 0;
};

// A long block is cut short.
std::vector<SampledAccess> sample_accesses(const Subject& subject);

}  // namespace warpchalk::advice
