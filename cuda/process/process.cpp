#include "cuda/process/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "cuda/sandbox/warden.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

// The C library that we build against is older than the call.
constexpr long pidfd_open_call = 434;
constexpr u64 seconds_for_sandboxed_tool = 240;

std::string_view environment_name(std::string_view entry) {
    return entry.substr(0, entry.find('='));
}

std::vector<char*> child_environment(const std::vector<std::string>& changes) {
    std::vector<char*> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const auto changes_it = [&](const std::string& change) {
            return environment_name(change) == environment_name(*entry);
        };
        if (std::ranges::none_of(changes, changes_it)) entries.push_back(*entry);
    }
    for (const std::string& change : changes) {
        if (change.find('=') != std::string::npos) entries.push_back(const_cast<char*>(change.c_str()));
    }
    entries.push_back(nullptr);
    return entries;
}

// Between fork and exec nothing may allocate.
[[noreturn]] void become_child(const Command& command, char** arguments, char** environment, int failure_pipe) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    if (command.input >= 0) dup2(command.input, STDIN_FILENO);
    if (command.output >= 0) dup2(command.output, STDOUT_FILENO);
    if (command.errors >= 0) dup2(command.errors, STDERR_FILENO);
    for (const int descriptor : command.inherited) fcntl(descriptor, F_SETFD, 0);
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
        execve(command.arguments.front().c_str(), arguments, environment);
    }
    const int reason = errno;
    [[maybe_unused]] const ssize_t written = write(failure_pipe, &reason, sizeof reason);
    _exit(127);
}

Command through_launcher(Command command, int verdict) {
    std::vector<std::string> words{install_prefix() + "/lib/warpchalk/sandbox"};
    command.inherited.insert(command.inherited.begin(), verdict);
    for (const int descriptor : command.inherited) words.push_back(std::to_string(descriptor));
    words.emplace_back("--");
    std::ranges::move(encode_sandbox(*command.sandbox), std::back_inserter(words));
    words.insert(words.end(), {"--", "PATH=/usr/bin:/bin"});
    for (const std::string& variable : std::exchange(command.environment, {}))
        if (variable.find('=') != std::string::npos) words.push_back(variable);
    for (const char* name : {"LANG", "TZ", "WARPCHALK_VECTORS", "ASAN_OPTIONS"})
        if (const char* value = std::getenv(name)) words.push_back(fmt::format("{}={}", name, value));
    words.insert(words.end(), {"--", command.arguments.front()});
    if (!command.shown_name.empty()) command.arguments.front() = std::exchange(command.shown_name, {});
    command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
    return command;
}

Command tool_command(std::vector<std::string> arguments, const std::string& scratch_folder, int log,
                     std::optional<Sandbox> sandbox) {
    Command command{.arguments = std::move(arguments), .folder = scratch_folder, .output = log, .errors = log};
    command.environment = {"LC_ALL=C",        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                           "NVCC_CCBIN",      "INCLUDES",           "CPATH",
                           "SYSTEM_INCLUDES", "LIBRARIES",          "CUDAFE_FLAGS",
                           "PTXAS_FLAGS",     "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};
    if (!scratch_folder.empty()) {
        command.environment.push_back("TMPDIR=" + scratch_folder);
        command.environment.push_back("PWD=" + scratch_folder);
    }
    if (sandbox) {
        sandbox->writable = {scratch_folder};
        sandbox->limits.seconds = seconds_for_sandboxed_tool;
        command.sandbox = std::move(sandbox);
    }
    return command;
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(memfd_create("warpchalk", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    if (descriptor_ < 0) throw InputError(fmt::format("Cannot make a temporary file: {}.", std::strerror(errno)));
}

MemoryFile::~MemoryFile() {
    close(descriptor_);
}

std::string MemoryFile::path() const {
    return fmt::format("/proc/self/fd/{}", descriptor_);
}

std::string MemoryFile::contents() const {
    return read_file(path(), u64{1} << 32);
}

Process::Process(const Command& asked) {
    if (asked.sandbox) limits_ = asked.sandbox->limits;
    const Command command = asked.sandbox ? through_launcher(asked, verdict_.emplace().descriptor()) : asked;
    std::vector<char*> arguments;
    arguments.reserve(command.arguments.size() + 1);
    for (const std::string& argument : command.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
    if (!command.shown_name.empty()) arguments.front() = const_cast<char*>(command.shown_name.c_str());
    arguments.push_back(nullptr);
    std::vector<char*> environment = child_environment(command.environment);

    std::array<int, 2> failure_pipe{-1, -1};
    id_ = pipe2(failure_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (id_ == 0) become_child(command, arguments.data(), environment.data(), failure_pipe[1]);
    int reason = id_ < 0 ? errno : 0;
    close(failure_pipe[1]);
    while (id_ > 0 && read(failure_pipe[0], &reason, sizeof reason) < 0 && errno == EINTR) {
    }
    close(failure_pipe[0]);
    if (reason != 0) {
        if (id_ > 0) wait();
        throw InputError(fmt::format("Cannot run {}: {}.", command.arguments.front(), std::strerror(reason)));
    }
    exit_notice_ = static_cast<int>(syscall(pidfd_open_call, id_, 0));
}

Process::~Process() {
    send_signal(SIGKILL);
    wait();
    if (exit_notice_ >= 0) close(exit_notice_);
}

std::optional<int> Process::reap(int options) {
    if (status_) return status_;
    int status = 0;
    const pid_t ended = waitpid(id_, &status, options);
    if (ended == id_) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (ended < 0 && errno != EINTR) status_ = 127;
    return status_;
}

int Process::wait() {
    while (!reap(0)) {
    }
    return *status_;
}

std::optional<int> Process::wait_for(int milliseconds) {
    pollfd notice{.fd = exit_notice_, .events = POLLIN};
    if (!status_) poll(&notice, 1, exit_notice_ >= 0 ? milliseconds : std::min(milliseconds, 5));
    return reap(WNOHANG);
}

void Process::send_signal(int number) const {
    // The warden must live to end the job's other processes.
    if (!status_) kill(id_, verdict_ && number == SIGKILL ? SIGTERM : number);
}

std::string Process::stopped_by_sandbox() const {
    const LimitPassed passed = verdict_ ? read_verdict(verdict_->descriptor()) : LimitPassed::none;
    return passed == LimitPassed::none ? "" : limit_phrase(passed, limits_);
}

bool sandbox_is_available() {
    static const bool works = [] {
        const MemoryFile unseen;
        const Command trial{
            .arguments = {"/bin/sh", "-c", ":"}, .folder = "/", .errors = unseen.descriptor(), .sandbox = Sandbox{}};
        return Process(trial).wait() == 0;
    }();
    return works;
}

void require_sandbox(std::string_view what) {
    if (sandbox_is_available()) return;
    throw Unsupported(fmt::format(
        "{} was not run. Host code that you did not name on the command line runs only in a sandbox, and this Linux "
        "allows neither Landlock (5.13 or later) nor user namespaces. Turn one of them on; or, if you trust the "
        "program, name its .cu files yourself, as in `warpchalk view main.cu`.",
        what));
}

ToolRun::ToolRun(std::vector<std::string> arguments, const std::string& scratch_folder, std::optional<Sandbox> sandbox)
    : process_(tool_command(std::move(arguments), scratch_folder, log_.descriptor(), std::move(sandbox))) {}

bool ToolRun::succeeded(const std::atomic<bool>* interrupt) {
    constexpr int milliseconds_between_looks = 20;
    while (interrupt != nullptr && !process_.wait_for(milliseconds_between_looks)) {
        if (*interrupt) process_.send_signal(SIGKILL);
    }
    const int status = process_.wait();
    if (const std::string stopped = process_.stopped_by_sandbox(); !stopped.empty())
        throw Unsupported(fmt::format("The compiler was stopped {}.", stopped));
    return status == 0;
}

}  // namespace warpchalk
