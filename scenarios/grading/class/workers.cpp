#include "scenarios/grading/class/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <list>
#include <new>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::grading {
namespace {

constexpr int watch_interval_milliseconds = 25;
constexpr int out_of_memory_status = 3;
constexpr int failed_status = 4;

u64 resident_bytes(pid_t process) {
    u64 mapped_pages = 0;
    u64 resident_pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", process)) >> mapped_pages >> resident_pages;
    return resident_pages * static_cast<u64>(sysconf(_SC_PAGESIZE));
}

void limit_this_process(const WorkerLimits& limits) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(SIGXFSZ, SIG_IGN);  // A write then fails, and is not taken for a crash.
    if (limits.processor_seconds != 0) {
        const rlimit time{limits.processor_seconds, rlim_t{limits.processor_seconds} + 2};
        setrlimit(RLIMIT_CPU, &time);
    }
    // A compiler that gives up writes to these itself.
    const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
}

[[noreturn]] void be_worker(int pipe, const std::function<void(const Send&)>& work) {
    try {
        work([pipe](std::string_view bytes) {
            if (!write_all(pipe, bytes)) _exit(failed_status);
        });
    } catch (const std::bad_alloc&) {
        _exit(out_of_memory_status);
    } catch (...) {
        _exit(failed_status);
    }
    _exit(0);
}

class Worker {
public:
    Worker(std::size_t number, const WorkerLimits& limits, const std::function<void(const Send&)>& work)
        : job(number), most_bytes_(resident_bytes(getpid()) + limits.memory_bytes) {
        std::array<int, 2> ends{-1, -1};
        if (pipe2(ends.data(), O_CLOEXEC) == 0) process_ = fork();
        if (process_ == 0) {
            limit_this_process(limits);
            be_worker(ends[1], work);
        }
        const int reason = errno;
        close(ends[1]);
        pipe_ = ends[0];
        if (process_ > 0) return;
        close(pipe_);
        throw InputError(fmt::format("cannot start a worker: {}. Try fewer --jobs.", std::strerror(reason)));
    }

    ~Worker() {
        if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
        close(pipe_);
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    int pipe() const { return pipe_; }

    // What is resident counts, and not what is mapped: the simulator reserves far more than it touches.
    void watch_memory() {
        if (resident_bytes(process_) <= most_bytes_) return;
        end_.kind = WorkerEnd::Kind::out_of_memory;
        kill(process_, SIGKILL);
    }

    // False once it has ended.
    bool receive() {
        std::array<char, 16384> bytes{};
        const ssize_t count = read(pipe_, bytes.data(), bytes.size());
        if (count > 0) end_.output.append(bytes.data(), static_cast<std::size_t>(count));
        return count > 0 || (count < 0 && errno == EINTR);
    }

    WorkerEnd reap() {
        using Kind = WorkerEnd::Kind;
        int status = 0;
        while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
        process_ = -1;
        if (status == 0) {
            end_.kind = Kind::finished;
        } else if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory_status) {
            end_.kind = Kind::out_of_memory;
        } else if (end_.kind != Kind::out_of_memory) {
            end_.kind = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU ? Kind::out_of_time : Kind::crashed;
        }
        return std::move(end_);
    }

    const std::size_t job;

private:
    u64 most_bytes_;
    pid_t process_ = -1;
    int pipe_ = -1;
    WorkerEnd end_;
};

}  // namespace

void run_isolated(std::size_t count, const WorkerLimits& limits,
                  const std::function<void(std::size_t job, const Send&)>& work,
                  const std::function<void(std::size_t job, WorkerEnd)>& done) {
    std::list<Worker> workers;
    for (std::size_t next = 0; next < count || !workers.empty();) {
        for (; next < count && workers.size() < limits.jobs; ++next)
            workers.emplace_back(next, limits, [&](const Send& send) { work(next, send); });
        std::vector<pollfd> pipes;
        for (const Worker& worker : workers) pipes.push_back({.fd = worker.pipe(), .events = POLLIN});
        poll(pipes.data(), pipes.size(), watch_interval_milliseconds);
        auto worker = workers.begin();
        for (const pollfd& polled : pipes) {
            if (polled.revents == 0 || worker->receive()) {
                (worker++)->watch_memory();
                continue;
            }
            done(worker->job, worker->reap());
            worker = workers.erase(worker);
        }
    }
}

// The numbers are the kernel's own, which older C libraries have no header for.
bool restrict_reading_to(std::span<const std::string> folders) {
    constexpr long create_ruleset = 444;
    constexpr long add_rule = 445;
    constexpr long restrict_self = 446;
    constexpr int rule_path_beneath = 1;
    constexpr u64 read_file_access = u64{1} << 2;
    struct [[gnu::packed]] PathBeneath {
        u64 allowed;
        int folder;
    };

    const u64 handled = read_file_access;
    const auto ruleset = static_cast<int>(syscall(create_ruleset, &handled, sizeof handled, 0));
    if (ruleset < 0) return false;
    for (const std::string& folder : folders) {
        const PathBeneath rule{read_file_access, open(folder.c_str(), O_PATH | O_CLOEXEC)};
        if (rule.folder < 0) continue;
        syscall(add_rule, ruleset, rule_path_beneath, &rule, 0);
        close(rule.folder);
    }
    const bool restricted = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return restricted;
}

}  // namespace warpchalk::grading
