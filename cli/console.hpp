// Standard output and standard error, and a run as the person at the terminal sees it.
#pragma once

#include <csignal>
#include <string_view>

#include "cli/request.hpp"
#include "sim/model/run_control.hpp"
#include "sim/report/progress_line.hpp"

namespace warpchalk::cli {

// Throws InputError if the text cannot be written, unless its reader has left.
void print_output(std::string_view text);
void print_message(std::string_view text);

// The jobs and the timeout that were asked for.
RunControl run_limits(const Request& request);

// While one lives, a long run shows its progress, and Ctrl-C stops the run instead of warpchalk. A second Ctrl-C
// stops warpchalk.
class WatchedRun {
public:
    enum class KernelOutput : u8 { printed, dropped };

    WatchedRun(const Request& request, KernelOutput output);
    ~WatchedRun() { end(); }
    WatchedRun(const WatchedRun&) = delete;
    WatchedRun& operator=(const WatchedRun&) = delete;

    const RunControl& control() const { return control_; }
    // For a control that must outlive its run. It then shows nothing, and Ctrl-C is as it was.
    void end();

private:
    ProgressLine progress_;
    bool ended_ = false;
    RunControl control_;
    struct sigaction earlier_action_{};
};

}  // namespace warpchalk::cli
