#include "scenarios/grading/class/workers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <vector>

#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/sandbox/warden.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::grading {
namespace {

constexpr int out_of_memory_status = 3;
constexpr int failed_status = 4;
// A look reads all of /proc, and a worker mostly waits for tools and programs that have wardens of their own.
constexpr u64 milliseconds_between_looks = 100;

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
    Worker(std::size_t number, const WorkerLimits& limits,
           const std::function<void(const std::string& scratch, const Send&)>& work)
        : job(number) {
        std::array<int, 2> ends{-1, -1};
        if (pipe2(ends.data(), O_CLOEXEC) == 0) process_ = fork();
        if (process_ == 0) {
            // A compiler that gives up writes to these itself.
            const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
            for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
            std::signal(SIGXFSZ, SIG_IGN);  // A write then fails, and is not taken for a crash.
            setenv("TMPDIR", scratch.path().c_str(), 1);
            Sandbox watched{.writable = {scratch.path()}, .limits = limits.of_one_job()};
            watched.limits.milliseconds_between_looks = milliseconds_between_looks;
            leave_warden_behind(watched, verdict_.descriptor());
            be_worker(ends[1], [&](const Send& send) { work(scratch.path(), send); });
        }
        const int reason = errno;
        close(ends[1]);
        pipe_ = ends[0];
        if (process_ > 0) return;
        close(pipe_);
        throw InputError(fmt::format("cannot start a worker: {}. Try fewer --jobs.", std::strerror(reason)));
    }

    ~Worker() {
        if (process_ > 0 && kill(process_, SIGTERM) == 0) waitpid(process_, nullptr, 0);
        close(pipe_);
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    int pipe() const { return pipe_; }

    // False once it has ended.
    bool receive() {
        std::array<char, 16384> bytes{};
        const ssize_t count = read(pipe_, bytes.data(), bytes.size());
        if (count > 0) end_.output.append(bytes.data(), static_cast<std::size_t>(count));
        return count > 0 || (count < 0 && errno == EINTR);
    }

    WorkerEnd reap() {
        int status = 0;
        while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
        process_ = -1;
        const bool was_refused_memory = WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory_status;
        end_.finished = status == 0;
        end_.stopped = was_refused_memory ? LimitPassed::memory : read_verdict(verdict_.descriptor());
        return std::move(end_);
    }

    const std::size_t job;
    const ScratchFolder scratch;

private:
    MemoryFile verdict_;
    pid_t process_ = -1;
    int pipe_ = -1;
    WorkerEnd end_;
};

}  // namespace

void run_isolated(std::size_t count, const WorkerLimits& limits,
                  const std::function<void(std::size_t job, const std::string& scratch, const Send&)>& work,
                  const std::function<void(std::size_t job, const std::string& scratch, WorkerEnd)>& done) {
    std::list<Worker> workers;
    for (std::size_t next = 0; next < count || !workers.empty();) {
        for (; next < count && workers.size() < limits.jobs; ++next)
            workers.emplace_back(next, limits, std::bind_front(work, next));
        std::vector<pollfd> pipes;
        for (const Worker& worker : workers) pipes.push_back({.fd = worker.pipe(), .events = POLLIN});
        poll(pipes.data(), pipes.size(), -1);
        auto worker = workers.begin();
        for (const pollfd& polled : pipes) {
            if (polled.revents == 0 || worker->receive()) {
                ++worker;
                continue;
            }
            done(worker->job, worker->scratch.path(), worker->reap());
            worker = workers.erase(worker);
        }
    }
}

}  // namespace warpchalk::grading
