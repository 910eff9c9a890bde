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

// The CPU is in a call, or waits in it.
struct CallBar {
    double from = 0;
    double to = 0;
    std::string name;
    std::string time;
    WorkBar::When when = WorkBar::When::earlier;
    std::optional<u64> step;
};

struct EventMark {
    std::size_t row = 0;
    double at = 0;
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
    std::vector<CallBar> calls;  // Of a whole program, in a row above the streams'.
    std::vector<EventMark> marks;
    std::string size;  // "n = 8388608", if the option `timed` gives one.
};

// Unless the option `axis` says otherwise, it is shown for a program that makes streams.
bool shows_time_axis(const Session& session);
void toggle_time_axis(Session& session);
// With `axis=only` it has the stage to itself, and leaves out what came before the last `cudaDeviceSynchronize`.
bool shows_only_time_axis(const Session& session);

// Of the work around the host's step.
TimeAxis time_axis(const Session& session);
// `steps` has the host's step for each piece of work, or 0, and `call_steps` for each call.
TimeAxis time_axis(const TimedRun& run, const std::vector<std::size_t>& steps, u64 now,
                   const std::vector<std::size_t>& call_steps = {}, bool since_wait = false);

}  // namespace warpchalk::gui
