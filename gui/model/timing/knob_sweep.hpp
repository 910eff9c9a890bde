// A run's estimated time against one knob.
#pragma once

#include "gui/model/session/estimates.hpp"

namespace warpchalk::gui {

struct SweptValue {
    std::string text;  // As after --set.
    bool current = false;
    std::shared_ptr<const TimedRun> run;  // Null while it is pending.
    std::optional<double> seconds;        // Of all its kernels.
    const KernelEstimate* longest = nullptr;
    std::string trouble;  // Why it has no time.
};

struct KnobSweep {
    std::string name;
    std::string label;
    bool is_ordered = false;  // Its values are numbers, which a line may join.
    std::vector<SweptValue> values;
};

std::vector<const Knob*> sweepable_knobs(const Session& session);
// The session has an estimate, or soon will.
KnobSweep sweep_of(const Session& session, const Knob& knob);

}  // namespace warpchalk::gui
