// The launches that one launch of the host's leads to. They come depth first, as the simulator runs them.
// Not modelled: a child that starts before its parent has ended, and events between children.
#pragma once

#include <map>
#include <vector>

#include "sim/machine/kernel.hpp"
#include "sim/model/costs.hpp"
#include "sim/timeline/engines.hpp"

namespace warpchalk::timeline {

class Family {
public:
    Family(u32 launch, Task task) : line_{{.launch = launch, .own = task, .dispatch = task, .all = task}} {}

    // Of `child`, only `index`, `parent` and `order` count.
    Task add(Engines& engines, const Gaps& gaps, const Launch& child, Job job);

private:
    struct Ancestor {
        u32 launch = 0;
        u64 stream = 0;
        Task own = no_task;
        Task dispatch = no_task;      // Of its latest child.
        Task all = no_task;           // With its descendants so far.
        std::map<u64, Task> streams;  // Of its children.
    };

    std::vector<Ancestor> line_;  // From the host's launch down to the latest.
};

}  // namespace warpchalk::timeline
