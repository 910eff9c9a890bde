// One core's copy of a script: the block that it is played on, and the counts of the plays that need no step to count.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "sim/accelerate/script/block_script.hpp"

namespace warpchalk {

class ScriptCopy {
public:
    explicit ScriptCopy(std::shared_ptr<const BlockScript> script);

    const BlockScript& script() const { return *script_; }
    Block& block() { return block_; }

    // Makes ready for block `index`. False if a drift is out of its limits there.
    bool place(ScriptExecution& execution, u64 index);
    // Asks who is to be told of known accesses, of the observers that have a bit in `among`.
    void find_listeners(const Execution& execution, u32 among);

    // The block that was placed has been played to its end.
    void count_play(const Machine& machine);
    void hand_over_counts(std::vector<Counts>& counts);

private:
    // Of one base, at one place within a line.
    struct Phase {
        std::vector<std::pair<u32, Counts>> counts;  // Of one play, by counter.
        u64 plays = 0;
    };

    Phase phase_of(const BlockScript::Base& base, u64 shift, const Machine& machine) const;

    std::shared_ptr<const BlockScript> script_;
    Block block_;
    std::vector<u64> drifts_;
    std::vector<ScriptBase> bases_;
    std::unordered_map<u64, Phase> phases_;
    u64 plays_ = 0;
};

}  // namespace warpchalk
