// A lesson on speed draws a small case, and times a large one.
#pragma once

#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

// `knobs`, with those that the option `timed` sets. Throws InputError for a wrong name or value.
KnobValues timed_knobs(const Scenario& scenario, KnobValues knobs, const ViewOptions& show);

// All but lists, and those that have one value or very many.
bool can_be_swept(const Knob& knob);
// Few enough to label, and all within its control's reach but `current`.
std::vector<KnobValue> swept_values(const Knob& knob, const KnobValue& current);

// A run that is made only for its estimates.
struct TimedCase {
    KnobValues knobs;  // Every knob.
    std::string machine;
    bool is_faulty = false;  // Its page means it to have findings.

    bool operator==(const TimedCase&) const = default;
    std::string label() const;  // "n = 4096, tile = 16"
};

// Those whose times a setup's view shows at the size of `timed`, with the run beside it and each value of its sweep.
std::vector<TimedCase> timed_cases(const Scenario& scenario, const Setup& setup);
// Those of all its pages, and those that its predictions ask about. Each is there once.
std::vector<TimedCase> timed_cases(const Scenario& scenario);

}  // namespace warpchalk
