#include "cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "sim/base/cores.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::cli {
namespace {

std::atomic<bool> interrupt_requested;
std::atomic<std::chrono::steady_clock::time_point> first_interrupt;

// Signals that come at once are one: `timeout` sends its own to the process and then to its group.
void request_interrupt(int) {
    const auto now = std::chrono::steady_clock::now();
    if (!interrupt_requested) {
        first_interrupt = now;
        interrupt_requested = true;
    } else if (now - first_interrupt.load() > std::chrono::milliseconds(250)) {
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    }
}

}  // namespace

void print_output(std::string_view text) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    if (!written && errno != EPIPE)
        throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void print_message(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

RunControl run_limits(const Request& request) {
    return {.jobs = request.jobs.value_or(usable_cores()),
            .timeout_seconds = request.timeout_seconds.value_or(default_timeout_seconds)};
}

WatchedRun::WatchedRun(const Request& request, KernelOutput output) : control_(run_limits(request)) {
    control_.interrupt = &interrupt_requested;
    control_.on_progress = [this](const Progress& progress) {
        if (!ended_) progress_.show(progress);
    };
    if (output == KernelOutput::printed) {
        control_.on_output = [this](std::string_view text) {
            progress_.clear();
            print_output(text);
        };
    }
    struct sigaction action{};
    action.sa_handler = request_interrupt;
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, &earlier_action_);
}

void WatchedRun::end() {
    ended_ = true;
    progress_.clear();
    interrupt_requested = false;
    sigaction(SIGINT, &earlier_action_, nullptr);
}

}  // namespace warpchalk::cli
