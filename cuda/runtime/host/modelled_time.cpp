#include "cuda/runtime/host/modelled_time.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cuda/runtime/clock/program_clock.hpp"
#include "cuda/runtime/clock/wall_clocks.hpp"
#include "cuda/runtime/host/issuer.hpp"
#include "cuda/runtime/host/neutral_environment.hpp"
#include "sim/base/wording.hpp"
#include "sim/timeline/timekeeper.hpp"

namespace warpchalk::runtime {

void ModelledTime::start(const Machine& machine) {
    machine_ = &machine;
    take_over_clocks();
}

void ModelledTime::follow(timeline::Timekeeper& timekeeper) {
    if (machine_ == nullptr) return;
    timekeeper_ = &timekeeper;
    timekeeper.go_live();
    streams_ = timekeeper.live();
}

void ModelledTime::before(const HostEvent& event) {
    if (streams_ != nullptr) streams_->host(event.thread) = threads_time();
}

// That some thread has started or joined another is told by whichever makes the next call.
void ModelledTime::after(const HostEvent& event) {
    const auto* wait = std::get_if<host::Wait>(&event.action);
    if (streams_ != nullptr && (wait == nullptr || wait->awaited < host::Awaited::thread_start))
        pass_time_until(streams_->host(event.thread));
}

void ModelledTime::start_up() {
    if (machine_ != nullptr && !std::exchange(started_up_, true))
        pass_time_until(threads_time() + timeline::costs_of(*machine_).calls.start_up);
}

void ModelledTime::pass_idle_call() {
    if (machine_ != nullptr) pass_time_until(threads_time() + timeline::costs_of(*machine_).calls.other);
}

void ModelledTime::wait_again(const host::Wait& wait) {
    if (streams_ == nullptr) return;
    const HostEvent event{.action = wait, .thread = current_thread()};
    before(event);
    streams_->wait(event.thread, wait);
    after(event);
}

double ModelledTime::end_of_stream(StreamId stream) {
    return streams_ != nullptr ? streams_->engines().end_of(streams_->awaited_by({host::Awaited::stream, stream})) : 0;
}

void ModelledTime::hold_stream_until(StreamId stream, double time) {
    if (streams_ != nullptr) streams_->extend(stream, streams_->engines().add({}, time, {}));
}

std::optional<double> ModelledTime::between(u32 first_event, u32 last_event) {
    read_events_ = true;
    if (streams_ == nullptr) return std::nullopt;
    const NeutralEnvironment neutral;
    const auto time_of = [&](u32 event) {
        return streams_->engines().end_of(streams_->awaited_by({host::Awaited::event, event}));
    };
    // The last bits depend on how long the host ran before.
    return std::round((time_of(last_event) - time_of(first_event)) * 1e9) / 1e9;
}

std::vector<std::string> ModelledTime::remarks() const {
    if (!read_events_ && !(started_up_ && has_timed_a_call())) return {};
    if (timekeeper_ == nullptr)
        return {"The times between events are the simulator's own. They say nothing of a GPU's speed."};
    std::vector<std::string> sentences{fmt::format(
        "The program's timers showed estimates for {}, plus its host code's own time here. `--clock real` shows this "
        "computer's.",
        machine_->name == "h100" ? "an H100" : fmt::format("the machine `{}`", machine_->name))};
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [kernel, why] : timekeeper_->without_estimate()) by_reason[why].push_back(kernel);
    for (const auto& [why, kernels] : by_reason) {
        sentences.push_back(fmt::format("Those times leave out the work of {}, for want of an estimate.{}{}",
                                        kernels.size() <= 3 ? listed(kernels) : counted(kernels.size(), "kernel"),
                                        why.empty() ? "" : " ", why));
    }
    return sentences;
}

}  // namespace warpchalk::runtime
