// The simulation inside the program's process, and where its report goes: to `run_program` if that started the
// program, and else to standard error.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime/host/host_lines.hpp"
#include "cuda/runtime/host/modelled_time.hpp"
#include "cuda/runtime/host/process_tree.hpp"
#include "cuda/runtime/host/session_lock.hpp"
#include "cuda/runtime/traps/host_watch.hpp"
#include "sim/device/simulation.hpp"
#include "sim/report/progress_line.hpp"

namespace warpchalk {
struct RunChannel;
}

namespace warpchalk::runtime {

class ArrayKeeper;
class Disturber;
class OutputTap;
class Recorder;

struct HostCallSite {
    std::string call;                 // "cudaMemcpy"
    std::vector<SourceLine> callers;  // Innermost first.
    bool in_graph = false;            // As in a HostEvent, as is the next.
    bool continues = false;

    SourceLine where() const { return callers.empty() ? SourceLine{} : callers.front(); }
    // " at main.cu:12", or nothing.
    std::string at_text() const;
};

class Session {
public:
    Session();
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    // Held by whoever uses the session or the runtime's state.
    SessionLock& mutex() { return mutex_; }
    std::atomic<bool>& interrupt() { return *interrupt_; }
    bool has_device() const;
    const Machine& machine() const;
    UserSources& sources() { return sources_; }
    HostLines& lines() { return lines_; }
    HostWatch& watch() { return watch_; }
    ModelledTime& time() { return time_; }
    bool checks_all() const { return settings_.checks == Checks::all; }
    // For one launch; 0 if there is no limit.
    double timeout_seconds() const;

    // Counts only before the simulation is first used.
    void set_build(Build build);
    Simulation& simulation();
    // Ends the process if the outcome ends the run.
    Outcome apply(host::Action action, const HostCallSite& site);
    // Tells the simulation, which must exist, of the host threads that have started and been joined.
    void note_threads();
    // Likewise of the managed pages that the host's own code has touched.
    void note_migrations();
    u64 events_applied() const { return events_applied_; }
    // Gives the finding the site's lines.
    void report(Finding finding, const HostCallSite& site);
    bool saw_host_error() const { return saw_host_error_; }
    void remark(const std::string& sentence);
    // At the end, each finding gets the detail that this gives, unless that is empty.
    void explain_findings_by(std::function<std::string(const Finding&)> explain) { explain_ = std::move(explain); }
    void leave_unchecked(Unchecked part);

    void before_fork() { tree_->before_fork(); }
    void become_fork();
    // A fork whose findings nobody wants, and which the first process need not answer for.
    void become_trial();
    // False in a fork of a process that had used CUDA: there, as with a GPU, every call fails.
    bool admit_call();
    // False in a fork that has not used CUDA.
    bool has_report() const;

    bool is_recording() const { return tap_ != nullptr; }
    // Whether calls are being recorded, for the window's Host view. Only then are the next two needed.
    bool notes_calls() const { return is_recording() && calls_noted_ < most_calls_noted; }
    // Records what the host's own code has done since the last call, and gives the number of the next event.
    u64 note_host_code();
    void note_call(HostCall call);
    u64 events_recorded() const;
    // Null unless the run is being recorded. It may be asked for without the lock.
    ArrayKeeper* array_keeper() { return is_recording() ? array_keeper_.get() : nullptr; }

    // For the bytes that a copy from the device has just put in the host's memory.
    void hand_over(std::span<std::byte> bytes);
    // Like a GPU, this holds back what kernels print until the host waits for them.
    void flush_kernel_output();

    // Hands over the report, once, and gives the status with which the process should end.
    int finish(int exit_code, const std::string& unsupported = {});
    [[noreturn]] void end_process(int exit_code, const std::string& unsupported = {});

private:
    static constexpr u64 most_calls_noted = 100'000;

    void join_channel(int descriptor);
    [[noreturn]] void end_for_want_of_memory();
    RunControl run_control();
    void show_progress(const Progress& progress);
    Outcome apply_event(const HostEvent& event);
    void record_output();
    void catch_up();
    void deliver(const Report& report);

    SessionLock mutex_;
    pid_t process_;
    std::optional<ProcessTree> tree_;
    bool forked_too_late_ = false;
    RunChannel* channel_ = nullptr;
    int channel_descriptor_ = -1;
    std::atomic<bool> own_interrupt_ = false;
    std::atomic<bool>* interrupt_ = &own_interrupt_;
    Settings settings_{.build = Build::optimised};
    UserSources sources_;
    HostLines lines_{sources_};
    std::size_t sources_added_ = 0;
    std::unique_ptr<Simulation> simulation_;
    std::unique_ptr<OutputTap> tap_;
    std::unique_ptr<Recorder> recorder_;
    std::unique_ptr<ArrayKeeper> array_keeper_;
    std::unique_ptr<Disturber> disturber_;
    Recording early_;  // What came before the recorder, which cannot start until the build is known.
    u64 calls_noted_ = 0;
    u64 events_applied_ = 0;
    HostWatch watch_;
    ModelledTime time_;
    ProgressLine progress_line_;
    std::string kernel_output_;
    std::vector<std::string> remarks_;
    std::function<std::string(const Finding&)> explain_;
    std::vector<Unchecked> unchecked_;
    bool saw_host_error_ = false;
    std::optional<int> final_status_;
};

// Without exit handlers, and without our own `_exit`.
[[noreturn]] void leave_process(int status);

}  // namespace warpchalk::runtime
