// The spans that a program names with NVTX, and the work within each.
#pragma once

#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk {

class RangeLog {
public:
    // Throws InputError for an event that names a range which has not begun.
    void note(const HostEvent& event, u32 launches_begun);
    // A range that is still open has all the work so far.
    std::vector<RangeReport> report(const std::vector<LaunchReport>& launches) const;

private:
    void close(RangeReport& range, u32 launches_begun) const;

    // Until a range is closed, its `copied_bytes` are those before it.
    std::vector<RangeReport> ranges_;
    u64 copied_bytes_ = 0;
};

}  // namespace warpchalk
