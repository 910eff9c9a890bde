// The Speed view: how long a launch would take, and why.
#pragma once

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/timing/knob_sweep.hpp"
#include "gui/model/timing/roofline.hpp"

namespace warpchalk::gui {

struct TimedLine {
    u32 line = 0;  // 0 for all that has none.
    std::string code;
    double seconds = 0;
};

struct SpeedModel {
    LaunchTiming timing;
    LaunchTiming beside;
    std::array<std::string, 2> sides;  // What sets the two runs apart; empty with one.
    std::vector<SpeedPart> parts;      // That have something to show.
    SpeedPart part = SpeedPart::all;
    std::vector<Variant> variants;
    Roofline roofline;
    std::vector<TimedLine> lines;                            // In source order.
    std::vector<std::pair<std::string, std::string>> knobs;  // Names and labels of those that can be swept.
    std::optional<KnobSweep> sweep;
    std::string caption;
    ThreadDetails details;
};

// Only for a launch that has an estimate.
SpeedModel speed_model(LaunchTiming timing, const Session& session);

// The share of its peak bandwidth that a level of memory is used at.
double use_of(const LevelTraffic& level, double seconds);

}  // namespace warpchalk::gui
