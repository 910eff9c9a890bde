// One line on a terminal that says how far a long run has got.
#pragma once

#include <chrono>
#include <string>

#include "sim/model/run_control.hpp"

namespace warpchalk {

// "matmul: 1,200 of 4,096 blocks, about 35 s left", after `seconds` in this launch.
std::string progress_text(const Progress& progress, double seconds);

// Writes to standard error, and only where that is a terminal and the run is over two seconds old.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine() { clear(); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    // For RunControl::on_progress. The line goes by itself when a launch's last block is done.
    void show(const Progress& progress);
    // Call before printing anything else.
    void clear();

private:
    using Clock = std::chrono::steady_clock;

    bool enabled_;
    bool visible_ = false;
    u32 launch_ = ~u32{0};
    Clock::time_point launch_began_;
    Clock::time_point next_draw_;
};

}  // namespace warpchalk
