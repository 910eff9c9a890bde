// Whether the program's other threads could still do anything, if this one waited for ever.
#pragma once

#include <sys/types.h>

#include <set>

#include "sim/base/types.hpp"

namespace warpchalk::runtime {

enum class OtherThreads : u8 {
    none,
    blocked,  // Just now, each waits for another thread with no limit of time.
    active,
    unknown,
};

pid_t this_task();
// Those in `ignored` count as blocked. The runtime's own threads do not count.
OtherThreads look_at_other_threads(const std::set<pid_t>& ignored);

}  // namespace warpchalk::runtime
