// A lesson's large run takes seconds, and its estimates are the same every time.
#pragma once

#include "scenarios/scenario/timed_run.hpp"

namespace warpchalk {

// Those of a shipped lesson are kept in the cache of compiled programs. It has no scheduler samples. Throws as `record`
// does.
TimedRun timed_run(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                   const CompileOptions& options = {}, const RunControl& control = {});

// A TimedAhead. It leaves all but shipped lessons to its caller.
std::optional<TimedRun> cached_timed_run(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                                         const CompileOptions& options, const RunControl& control);

}  // namespace warpchalk
