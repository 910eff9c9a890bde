#include "sim/report/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "sim/base/terminal_text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

constexpr std::chrono::seconds progress_delay{2};
constexpr std::chrono::milliseconds progress_interval{100};
// Before this, the rate so far says little.
constexpr double least_seconds_for_estimate = 0.5;

std::string rough_duration(double seconds) {
    if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
    if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
    return fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace

std::string progress_text(const Progress& progress, double seconds) {
    std::string text = shortened(progress.kernel, 24);
    if (progress.launch > 0) text += fmt::format(" (launch {})", with_commas(u64{progress.launch} + 1));
    text += fmt::format(": {} of {}", with_commas(progress.blocks_done), counted(progress.blocks, "block"));
    if (progress.blocks_done == 0 || progress.blocks_done >= progress.blocks || seconds < least_seconds_for_estimate) {
        return text;
    }
    const double pace = seconds / static_cast<double>(progress.blocks_done);
    return text + fmt::format(", about {} left",
                              rough_duration(pace * static_cast<double>(progress.blocks - progress.blocks_done)));
}

ProgressLine::ProgressLine()
    : enabled_(is_capable_terminal(STDERR_FILENO)), next_draw_(Clock::now() + progress_delay) {}

void ProgressLine::show(const Progress& progress) {
    if (!enabled_) return;
    const Clock::time_point now = Clock::now();
    if (progress.launch != launch_) {
        launch_ = progress.launch;
        launch_began_ = now;
    }
    if (progress.blocks_done >= progress.blocks) return clear();
    if (now < next_draw_) return;
    next_draw_ = now + progress_interval;
    visible_ = true;
    // Wrapping is off while it is drawn, and the cursor returns to the left, where other output then overwrites it.
    const double seconds = std::chrono::duration<double>(now - launch_began_).count();
    std::fputs(fmt::format("\r\x1b[?7l{}\x1b[K\x1b[?7h\r", progress_text(progress, seconds)).c_str(), stderr);
}

void ProgressLine::clear() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
    visible_ = false;
}

}  // namespace warpchalk
