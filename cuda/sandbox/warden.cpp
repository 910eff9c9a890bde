#include "cuda/sandbox/warden.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "cuda/sandbox/usage.hpp"
#include "sim/base/files.hpp"

namespace warpchalk {
namespace {

constexpr int could_not_start = 127;
constexpr int lowest_priority = 19;
constexpr rlim_t most_open_files = 1024;

using Pipe = std::array<int, 2>;

class Warden {
public:
    Warden(const Sandbox& sandbox, pid_t job) : sandbox_(sandbox), limits_(sandbox.limits), job_(job) {}

    [[noreturn]] void serve(const sigset_t& awaited, const std::array<Pipe, 2>& streams, int verdict) {
        std::array relays{std::thread([&] { relay(streams[0][0], STDOUT_FILENO); }),
                          std::thread([&] { relay(streams[1][0], STDERR_FILENO); })};
        const timespec time_between_looks{.tv_nsec = static_cast<long>(limits_.milliseconds_between_looks) * 1'000'000};
        LimitPassed passed = LimitPassed::none;
        int received = 0;
        while (passed == LimitPassed::none && received != SIGTERM && !has_ended()) {
            received = sigtimedwait(&awaited, nullptr, &time_between_looks);
            if (received == SIGINT) kill(-job_, SIGINT);
            const JobUsage usage = usage_of(job_, sandbox_.writable.empty() ? "" : sandbox_.writable.front());
            if (passes(usage.processor_seconds * 1000, limits_.eager_milliseconds)) give_way();
            passed = limit_passed(usage);
        }
        // The leader is reaped only now, so that no other group can have been given its number.
        kill(-job_, SIGKILL);
        int status = 0;
        waitpid(job_, &status, 0);
        while (waitpid(-job_, nullptr, 0) > 0) continue;
        if (received != SIGTERM)
            for (std::thread& each : relays) each.join();
        if (printed_ > limits_.output_bytes) passed = LimitPassed::output;
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) passed = LimitPassed::files;
        [[maybe_unused]] const ssize_t written = pwrite(verdict, &passed, sizeof passed, 0);
        _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    }

private:
    // Looking costs time too.
    void give_way() const {
        setpriority(PRIO_PGRP, static_cast<id_t>(job_), lowest_priority);
        setpriority(PRIO_PROCESS, 0, lowest_priority);
    }

    void relay(int from, int to) {
        std::array<char, 65536> bytes{};
        for (ssize_t count = 0; (count = read(from, bytes.data(), bytes.size())) > 0;) {
            printed_ += count;
            if (printed_ > limits_.output_bytes) break;
            if (!write_all(to, {bytes.data(), static_cast<std::size_t>(count)})) break;
        }
        close(from);
    }

    // Reaps the orphans too.
    bool has_ended() const {
        for (;;) {
            siginfo_t ended{};
            waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
            if (ended.si_pid == 0 || ended.si_pid == job_) return ended.si_pid == job_;
            waitpid(ended.si_pid, nullptr, 0);
        }
    }

    static bool passes(double used, u64 most) { return most != 0 && used > static_cast<double>(most); }

    LimitPassed limit_passed(const JobUsage& usage) const {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started_;
        if (usage.processes > limits_.processes || usage.threads > limits_.threads) return LimitPassed::processes;
        if (usage.memory_bytes > limits_.memory_bytes + inherited_bytes_) return LimitPassed::memory;
        if (usage.file_bytes > limits_.file_bytes) return LimitPassed::files;
        if (printed_ > limits_.output_bytes) return LimitPassed::output;
        if (passes(usage.processor_seconds, limits_.processor_seconds)) return LimitPassed::processor_time;
        return passes(taken.count(), limits_.seconds) ? LimitPassed::time : LimitPassed::none;
    }

    const Sandbox& sandbox_;
    const SandboxLimits& limits_;
    pid_t job_;
    u64 inherited_bytes_ = resident_bytes_of_this_process();
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::atomic<u64> printed_ = 0;
};

void become_job(const SandboxLimits& limits, const std::array<Pipe, 2>& streams) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto bound = [](auto resource, rlim_t most) {
        rlimit now{};
        getrlimit(resource, &now);
        const rlimit lowered{std::min(now.rlim_cur, most), std::min(now.rlim_max, most)};
        setrlimit(resource, &lowered);
    };
    // Memory can be taken faster than the warden looks. If Linux must then kill something, it is the job.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    bound(RLIMIT_CORE, 0);
    bound(RLIMIT_FSIZE, limits.file_bytes);
    bound(RLIMIT_NOFILE, most_open_files);
    const int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    dup2(streams[0][1], STDOUT_FILENO);
    dup2(streams[1][1], STDERR_FILENO);
    for (const int spare : {nothing, streams[0][0], streams[0][1], streams[1][0], streams[1][1]}) close(spare);
}

}  // namespace

void leave_warden_behind(const Sandbox& sandbox, int verdict) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGPIPE, SIGTTOU, SIGHUP}) sigaddset(&awaited, number);
    sigset_t before;
    sigprocmask(SIG_BLOCK, &awaited, &before);
    // In a group of its own, it outlives a kill of its parent's, and then clears up.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    std::array<Pipe, 2> streams{};
    const pid_t job = pipe(streams[0].data()) == 0 && pipe(streams[1].data()) == 0 ? fork() : -1;
    if (job < 0) _exit(could_not_start);
    // By both, so that it holds whichever runs first.
    setpgid(job, job);
    if (job == 0) {
        close(verdict);
        become_job(sandbox.limits, streams);
        sigprocmask(SIG_SETMASK, &before, nullptr);
        return;
    }
    for (const Pipe& stream : streams) close(stream[1]);
    Warden(sandbox, job).serve(awaited, streams, verdict);
}

LimitPassed read_verdict(int verdict) {
    LimitPassed passed = LimitPassed::none;
    [[maybe_unused]] const ssize_t count = pread(verdict, &passed, sizeof passed, 0);
    return passed;
}

}  // namespace warpchalk
