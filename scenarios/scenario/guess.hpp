// What is known of a scenario that warpchalk has made up, so that its guesses are never taken for the user's word.
#pragma once

#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/model/caveat.hpp"

namespace warpchalk {

class Guess {
public:
    virtual ~Guess() = default;
    // Remarks for the report. `scenario` is the one that holds this.
    virtual std::vector<std::string> assumed(const Scenario& scenario, const KnobValues& knobs) const = 0;
    // The kernels for which no inputs could be guessed.
    virtual std::vector<Unchecked> left_out() const { return {}; }
    // Tells each finding which guess it rests on. One that may be a guess's fault becomes a part that is unchecked.
    // Returns what a saved recording needs to do the same.
    virtual std::vector<Caveat> qualify(const Scenario& scenario, const KnobValues& knobs, Report& report) const = 0;
};

}  // namespace warpchalk
