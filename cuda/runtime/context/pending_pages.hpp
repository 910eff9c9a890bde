// Keeps the protection of the host's pages in step with the work that has not been waited for.
#pragma once

#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// Pages can be protected for only one thread's view of what is pending. What none has waited for is in every view.
class PendingPages {
public:
    // Takes the view of this thread, or of the host function that it runs.
    void update();

private:
    struct View {
        u64 order_changes = 0;
        u64 backlog_changes = 0;
        StreamId stream = no_stream;
        u32 thread = 0;
        bool operator==(const View&) const = default;
    };

    View view_;
};

}  // namespace warpchalk::runtime
