// The analyses that need a kernel as it is written, and so watch the replay that comes before a launch. Their findings
// wait for the launch's own, so that one bug is one finding whichever build saw it.
#pragma once

#include <deque>
#include <map>

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

// An observer of the replay that may have seen the start of a bug, and needs to see more of the block to be sure.
class Undecided {
public:
    virtual ~Undecided() = default;
    virtual bool is_undecided() const = 0;
};

class AsWrittenChecks {
public:
    // The result adds the findings of `analysis` at the end of the real launch, unless that has an error of a kind in
    // `hidden_by`. The analysis is sent no host events, and may see only some launches and some of their blocks.
    std::unique_ptr<Analysis> stand_in_for(std::unique_ptr<Analysis> analysis, std::vector<FindingKind> hidden_by);

    std::vector<Observer*> begin_replay(const Launch& replay);
    // While memory is still as the replay left it. Gives the findings that are new, whose steps are the replay's.
    std::vector<Finding*> end_replay(const Launch& replay, const LaunchReport& counts, const Findings& findings);

    // Runs one block as written under `analysis` alone, and ends its launch.
    using CloserLook = FunctionRef<void(SuspectBlock& suspect, Analysis& analysis, Findings& drafts)>;
    // Once the real launch has stopped: gives `look` each block that a lookout suspects, until one has findings.
    void look_closer(const Launch& launch, const Findings& findings, CloserLook look);

private:
    struct Check {
        std::unique_ptr<Analysis> analysis;
        std::vector<FindingKind> hidden_by;
        std::map<u32, std::vector<Findings::Draft>> waiting;  // By launch, as is the next.
        std::map<u32, std::unique_ptr<Lookout>> lookouts;
        std::optional<u32> seen_whole;  // The latest launch of which it saw everything.
    };
    class StandIn;

    std::deque<Check> checks_;
};

}  // namespace warpchalk
