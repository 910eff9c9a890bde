// The Host view's time axis: each stream's copies and kernels, when a GPU would do them.
#pragma once

#include "gui/model/session/estimates.hpp"

namespace warpchalk::gui {

struct WorkBar {
    enum class When : u8 { earlier, now, later };  // As the host's steps go.

    WorkKind kind = WorkKind::kernel;
    std::size_t row = 0;
    double from = 0;  // Along the axis, from 0 to 1.
    double to = 0;
    std::string name;
    std::string time;
    When when = When::earlier;
    std::optional<u64> step;  // The host's.
};

// Between two of these the GPU is idle for too long to draw.
struct AxisPiece {
    double from = 0;
    double to = 0;
    double start = 0;  // In seconds from the first bar.
    double end = 0;
};

struct TimeAxis {
    Timing timing;
    std::vector<std::string> rows;
    std::vector<WorkBar> bars;
    std::vector<AxisPiece> pieces;
    std::string summary;
};

// Unless the option `axis` says otherwise, it is shown for a program that makes streams.
bool shows_time_axis(const Session& session);
void toggle_time_axis(Session& session);

// Of the work around the host's step.
TimeAxis time_axis(const Session& session);
// `steps` has the host's step for each piece of work, or 0.
TimeAxis time_axis(const TimedRun& run, const std::vector<std::size_t>& steps, u64 now);

}  // namespace warpchalk::gui
