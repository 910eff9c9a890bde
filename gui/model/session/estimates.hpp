// The timing model's word on what a session shows.
#pragma once

#include "gui/model/session/estimator.hpp"
#include "gui/model/session/session.hpp"
#include "sim/model/estimate.hpp"

namespace warpchalk::gui {

struct Timing {
    // While `pending`, it is what was shown before, or null. It is null too where there is an `absence`.
    std::shared_ptr<const TimedRun> run;
    bool pending = false;
    std::string absence;
};

// Of the session's run, at the size that the option `timed` gives.
Timing run_timing(const Session& session);
// The same with one knob turned, and no scheduler samples. Null while it is pending.
std::shared_ptr<const TimedRun> timed_with_knob(const Session& session, const std::string& name,
                                                const KnobValue& value);

// The launch that the session stands in.
struct LaunchTiming : Timing {
    std::size_t index = 0;
    const LaunchReport* launch = nullptr;  // Both are set, or neither.
    const KernelEstimate* estimate = nullptr;
};

LaunchTiming launch_timing(const Session& session);

// Estimates are of the whole run, so they answer any open question, unless its page shows them in order to ask
// about something else.
bool estimates_withheld(const Session& session);

}  // namespace warpchalk::gui
