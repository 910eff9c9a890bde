#include "cuda/runtime/host/session.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "cuda/protocol/channel.hpp"
#include "cuda/runtime/host/array_keeper.hpp"
#include "cuda/runtime/host/disturber.hpp"
#include "cuda/runtime/host/issuer.hpp"
#include "cuda/runtime/host/memory_guard.hpp"
#include "cuda/runtime/host/neutral_environment.hpp"
#include "cuda/runtime/host/output_tap.hpp"
#include "cuda/runtime/host/recorder.hpp"
#include "cuda/runtime/traps/signals.hpp"
#include "sim/analysis/common/silencing.hpp"
#include "sim/base/cores.hpp"
#include "sim/base/files.hpp"
#include "sim/format/report_bytes.hpp"
#include "sim/model/exit_status.hpp"
#include "sim/model/machine.hpp"
#include "sim/report/text_report.hpp"
#include "sim/timeline/timekeeper.hpp"

namespace warpchalk::runtime {
namespace {

// About the size of a GPU's printf buffer.
constexpr std::size_t most_held_output = std::size_t{8} << 20;

// Without waiting: the stream's lock may be held by a thread that waits for ours, or by one that has crashed.
void flush_standard_output() {
    if (InterruptedCode::is_here() || ftrylockfile(stdout) != 0) return;
    fflush_unlocked(stdout);
    funlockfile(stdout);
}

void restore_preload(u32 our_bytes) {
    const char* preload = std::getenv("LD_PRELOAD");
    if (preload != nullptr && std::strlen(preload) > our_bytes) {
        setenv("LD_PRELOAD", std::string{preload + our_bytes}.c_str(), 1);
    } else {
        unsetenv("LD_PRELOAD");
    }
}

}  // namespace

std::string HostCallSite::at_text() const {
    return callers.empty() ? "" : fmt::format(" at {}:{}", callers.front().file, callers.front().line);
}

void leave_process(int status) {
    for (;;) syscall(SYS_exit_group, status);
}

Session::Session() : process_(getpid()) {
    if (const char* descriptor = std::getenv(RunChannel::variable))
        join_channel(static_cast<int>(std::strtol(descriptor, nullptr, 10)));
    tree_.emplace(channel_ != nullptr);
    lines_.scan();
    if (lines_.abilities().runs_side_by_side && !lines_.abilities().signals) tell_threads_apart();
    if (channel_ == nullptr || !channel_->real_clock) time_.start(machine());
}

Session::~Session() = default;

void Session::join_channel(int descriptor) {
    unsetenv(RunChannel::variable);
    void* memory = mmap(nullptr, sizeof(RunChannel), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) return;
    channel_ = static_cast<RunChannel*>(memory);
    channel_descriptor_ = descriptor;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    restore_preload(channel_->preload_bytes);
    interrupt_ = &channel_->interrupt;
    settings_.machine = channel_->machine.data();
    settings_.schedule = channel_->schedule;
    settings_.seed = channel_->seed;
    settings_.checks = channel_->checks;
    if (channel_->recording_descriptor >= 0) {
        fcntl(channel_->recording_descriptor, F_SETFD, FD_CLOEXEC);
        array_keeper_ = std::make_unique<ArrayKeeper>(lines_, watch_);
        tap_ = std::make_unique<OutputTap>();
    }
    if (channel_->input_descriptor >= 0) dup2(channel_->input_descriptor, STDIN_FILENO);
    if (channel_->disturbance.is_on) disturber_ = std::make_unique<Disturber>(channel_->disturbance, watch_);
    channel_->runtime_started = true;
}

// The recording is the first process's, and the threads that would have to close it are not in this one.
void Session::become_fork() {
    process_ = getpid();
    restart_program_clocks();
    forked_too_late_ = forked_too_late_ || tree_->has_used_cuda();
    if (forked_too_late_) watch_.stop();
    tree_->become_fork();
    std::ignore = tap_.release();
    std::ignore = recorder_.release();
}

void Session::become_trial() {
    tree_->disown();
    settings_.checks = Checks::bounds;
}

bool Session::admit_call() {
    const bool first = !tree_->has_used_cuda();
    tree_->note_use_of_cuda();
    if (first && forked_too_late_)
        write_all(STDERR_FILENO,
                  "warpchalk: CUDA calls fail in this child process, as on a GPU, since its parent used CUDA before "
                  "the `fork`.\n");
    return !forked_too_late_;
}

bool Session::has_report() const {
    return getpid() == process_ && (!tree_->is_fork() || (tree_->has_used_cuda() && !forked_too_late_));
}

bool Session::has_device() const {
    return channel_ == nullptr || !channel_->no_device;
}

const Machine& Session::machine() const {
    return machine_named(settings_.machine);
}

void Session::set_build(Build build) {
    if (!simulation_) settings_.build = build;
}

double Session::timeout_seconds() const {
    return channel_ != nullptr ? channel_->timeout_seconds : 0;
}

RunControl Session::run_control() {
    RunControl control{.jobs = usable_cores(), .interrupt = interrupt_};
    if (channel_ != nullptr) {
        control.jobs = channel_->jobs;
        control.timeout_seconds = channel_->timeout_seconds;
        control.instruction_limit = channel_->instruction_limit;
    }
    control.on_progress = [this](const Progress& progress) { show_progress(progress); };
    control.on_output = [this](std::string_view text) {
        kernel_output_ += text;
        if (kernel_output_.size() > most_held_output) flush_kernel_output();
    };
    return control;
}

void Session::show_progress(const Progress& progress) {
    if (channel_ == nullptr) {
        progress_line_.show(progress);
        return;
    }
    const std::string_view name = progress.kernel.substr(0, channel_->kernel.size() - 1);
    for (std::size_t at = 0; at <= name.size(); ++at) {
        channel_->kernel[at].store(at < name.size() ? name[at] : '\0', std::memory_order_relaxed);
    }
    channel_->launch = progress.launch;
    channel_->blocks = progress.blocks;
    channel_->blocks_done = progress.blocks_done;
}

Simulation& Session::simulation() {
    if (simulation_) return *simulation_;
    simulation_ = std::make_unique<Simulation>(settings_, run_control());
    time_.follow(simulation_->timekeeper());
    if (disturber_) disturber_->follow(*simulation_);
    guard_memory([this] { end_for_want_of_memory(); });
    if (tap_) {
        recorder_ =
            std::make_unique<Recorder>(fmt::format("/proc/self/fd/{}", channel_->recording_descriptor), settings_);
        for (const HostEvent& event : early_.events) recorder_->after(event);
        for (HostCall& call : early_.calls) recorder_->add_call(std::move(call));
        early_ = {};
    }
    return *simulation_;
}

Outcome Session::apply_event(const HostEvent& event) {
    if (recorder_) array_keeper_->before(event, events_recorded());
    if (recorder_) recorder_->before(event);
    time_.before(event);
    const std::size_t printed = kernel_output_.size();
    const Outcome outcome = simulation_->apply(event);
    const std::span<char> newly_printed = std::span(kernel_output_).subspan(std::min(printed, kernel_output_.size()));
    if (disturber_ && !disturber_->after(event, *simulation_, newly_printed)) leave_process(exit_unsupported);
    time_.after(event);
    ++events_applied_;
    for (const auto& [address, size] : simulation_->timekeeper().take_arrivals()) watch_.send_away(address, size);
    if (recorder_) recorder_->after(event);
    return outcome;
}

void Session::note_threads() {
    for (const HostEvent& event : take_thread_events()) apply_event(event);
}

void Session::note_migrations() {
    for (const host::Migrate& moved : watch_.take_migrations()) {
        note_threads();
        const NeutralEnvironment neutral;
        apply_event({.action = moved, .thread = current_thread()});
    }
}

// With the source files that have turned up, and with what the program has written and printed.
void Session::catch_up() {
    simulation();
    while (sources_added_ < sources_.files().size()) apply_event({host::AddSource{sources_.files()[sources_added_++]}});
    note_threads();
    note_migrations();
    for (const host::Wrote& wrote : watch_.take_writes()) apply_event({wrote});
    if (recorder_) record_output();
}

void Session::record_output() {
    flush_standard_output();
    if (std::string text = tap_->take(); !text.empty()) {
        const HostEvent event{host::Output{std::move(text)}};
        recorder_ ? recorder_->after(event) : early_.events.push_back(event);
    }
    if (tap_->overflowed())
        remark(fmt::format("Only the first {} MiB of output were recorded.", OutputTap::most_kept >> 20));
}

u64 Session::events_recorded() const {
    return recorder_ ? recorder_->events() : early_.events.size();
}

u64 Session::note_host_code() {
    if (std::vector<ManagedTouch> touches = watch_.take_touches(); !touches.empty())
        note_call({.first_event = events_recorded(), .end_event = events_recorded(), .touches = std::move(touches)});
    record_output();
    return events_recorded();
}

void Session::note_call(HostCall call) {
    recorder_ ? recorder_->add_call(std::move(call)) : early_.calls.push_back(std::move(call));
    ++calls_noted_;
}

Outcome Session::apply(host::Action action, const HostCallSite& site) {
    catch_up();
    const InRuntime in_runtime(Border::call);
    const NeutralEnvironment neutral;
    const Outcome outcome = apply_event({std::move(action), site.call, site.callers, current_stream(), current_thread(),
                                         site.in_graph, site.continues});
    progress_line_.clear();
    if (channel_ != nullptr) channel_->blocks_done = channel_->blocks.load();
    if (ends_run(outcome)) {
        flush_kernel_output();
        end_process(outcome == Outcome::interrupted ? 128 + SIGINT : 0);
    }
    return outcome;
}

void Session::report(Finding finding, const HostCallSite& site) {
    finding.where = site.where();
    if (!saw_host_error_ && finding.severity == Severity::error)
        saw_host_error_ =
            !has_ignore_comment({sources_.files().begin(), sources_.files().end()}, finding.where, finding.kind);
    if (!site.callers.empty()) finding.callers.assign(site.callers.begin() + 1, site.callers.end());
    apply(host::Mistake{std::move(finding)}, site);
}

void Session::remark(const std::string& sentence) {
    if (std::ranges::find(remarks_, sentence) == remarks_.end()) remarks_.push_back(sentence);
}

void Session::leave_unchecked(Unchecked part) {
    if (std::ranges::count(unchecked_, part.where, &Unchecked::where) == 0) unchecked_.push_back(std::move(part));
}

// Whoever holds the lock is filling the memory, and cannot be waited for.
void Session::end_for_want_of_memory() {
    deliver(
        {.settings = settings_,
         .lost = true,
         .unchecked = {{"the whole program",
                        "The program was stopped before it took the last of this computer's memory, and its findings "
                        "and counts were lost. Give it a smaller input."}}});
    leave_process(exit_unsupported);
}

void Session::hand_over(std::span<std::byte> bytes) {
    if (disturber_) disturber_->hand_over(bytes);
}

void Session::flush_kernel_output() {
    if (kernel_output_.empty()) return;
    const std::string text = std::exchange(kernel_output_, {});
    flush_standard_output();
    if (tap_) {
        tap_->bypass(text);
    } else {
        write_all(STDOUT_FILENO, text);
    }
}

void Session::deliver(const Report& report) {
    if (channel_ == nullptr || tree_->is_fork()) {
        progress_line_.clear();
        write_all(STDERR_FILENO, text_report(report, {Palette::for_descriptor(STDERR_FILENO)}));
        return;
    }
    const std::string bytes = encode_report(report);
    lseek(channel_descriptor_, sizeof(RunChannel), SEEK_SET);
    write_all(channel_descriptor_, bytes);
    channel_->report_bytes = bytes.size();
}

int Session::finish(int exit_code, const std::string& unsupported) {
    if (final_status_) return *final_status_;
    final_status_ = exit_code;
    const InRuntime in_runtime(Border::call);
    const bool only_asked = !simulation_ && tree_->has_used_cuda();
    if (!kernel_output_.empty() && exit_code == 0 && unsupported.empty() && !interrupt()) {
        remark(
            "The program ended without waiting for a kernel that printed. A GPU would have lost that output: call "
            "cudaDeviceSynchronize() before the end.");
    }
    flush_kernel_output();
    flush_standard_output();
    if (notes_calls()) note_host_code();
    watch_.stop();
    watch_.take_writes();
    catch_up();

    for (const std::string& sentence : time_.remarks()) remark(sentence);
    Report report = simulation_->report();
    report.exit_code = exit_code;
    std::vector<Caveat> caveats;
    for (const Finding& finding : report.findings)
        if (std::string detail = explain_ ? explain_(finding) : ""; !detail.empty())
            caveats.push_back({finding.kind, finding.severity, finding.where, std::move(detail)});
    apply_caveats(caveats, report);
    report.interrupted = report.interrupted || interrupt();
    if (report.unsupported.empty()) report.unsupported = unsupported;
    report.remarks.insert(report.remarks.end(), remarks_.begin(), remarks_.end());
    report.unchecked.insert(report.unchecked.end(), unchecked_.begin(), unchecked_.end());
    if (std::optional<Unchecked> children = tree_->leave(report)) {
        unchecked_.push_back(*children);
        report.unchecked.push_back(std::move(*children));
    }
    if (recorder_)
        recorder_->finish({.exit_code = exit_code,
                           .unsupported = unsupported,
                           .remarks = remarks_,
                           .unchecked = unchecked_,
                           .host_arrays = array_keeper_->take(),
                           .caveats = std::move(caveats)});
    // A build system runs such a program to learn of the GPU, and reads all that it prints.
    const bool has_no_news = only_asked && report.remarks.empty() && exit_status(report) == exit_clean;
    if (channel_ != nullptr || !has_no_news) deliver(report);
    release_program_clocks();  // The lock is never given back, and a library may yet sleep.
    if (exit_code == 0 && (channel_ == nullptr || !channel_->keeps_status)) final_status_ = exit_status(report);
    return *final_status_;
}

void Session::end_process(int exit_code, const std::string& unsupported) {
    leave_process(finish(exit_code, unsupported));
}

}  // namespace warpchalk::runtime
