#include "cli/serve/worker/worker.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <cstdlib>
#include <filesystem>

#include "cli/serve/worker/hidden_paths.hpp"
#include "cli/serve/worker/jobs.hpp"
#include "cli/serve/worker/limits.hpp"
#include "cli/serve/worker/nursery.hpp"
#include "cuda/process/process.hpp"
#include "cuda/process/scratch_folder.hpp"
#include "cuda/sandbox/isolation.hpp"
#include "cuda/sandbox/warden.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/site/orders.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::serve {
namespace {

// `work` is also given the name of the first file.
void answer_order(Channel& channel, const std::function<Message(const Job&, const std::string&)>& work) {
    Message answer;
    try {
        const ScratchFolder folder;
        std::vector<std::string> names;
        std::optional<Message> message;
        while ((message = channel.receive()) && message->kind != Message::Kind::order) {
            if (message->kind == Message::Kind::file_name) names.push_back(message->bytes);
            if (message->kind == Message::Kind::file_text) folder.write(names.back(), message->bytes);
        }
        if (!message) return;
        answer = work({channel, std::move(message->bytes), folder.path()}, names.empty() ? "" : names.front());
    } catch (const SourceError&) {
        answer = {Message::Kind::answer, site::encode_failure(without_server_paths(std::current_exception()))};
    } catch (const std::exception&) {
        answer = {Message::Kind::passing_answer, site::encode_failure(without_server_paths(std::current_exception()))};
    }
    if (answer.bytes.size() > most_answer_bytes)
        answer.bytes = site::encode_failure(std::make_exception_ptr(Unsupported(fmt::format(
            "The result is larger than the server's limit of {} MiB. Try a smaller size.", most_answer_bytes >> 20U))));
    channel.send(answer.kind, answer.bytes);
}

// Without Landlock, only a new process can be confined. It finds the compiler cold.
void answer_from_new_process(const Channel& channel, Sandbox sandbox) {
    sandbox.readable.push_back(own_executable());
    Process worker({.arguments = {own_executable(), worker_argument, "kernel", std::to_string(channel.descriptor())},
                    .environment = {"TMPDIR=" + sandbox.writable.front()},
                    .inherited = {channel.descriptor()},
                    .sandbox = sandbox});
    worker.wait();
    if (const std::string stopped = worker.stopped_by_sandbox(); !stopped.empty())
        channel.send(Message::Kind::passing_answer, site::encode_failure(std::make_exception_ptr(Unsupported(
                                                        fmt::format("The compiler was stopped {}.", stopped)))));
}

}  // namespace

void answer_kernel_order(Channel& channel) {
    answer_order(channel, compile_ordered_kernel);
}

void become_worker(JobKind kind, Channel channel, int verdict, const std::string& scratch) {
    setenv("TMPDIR", scratch.c_str(), 1);
    // What nvcc builds is kept no longer than the job.
    setenv("XDG_CACHE_HOME", scratch.c_str(), 1);
    // A core that runs only such work counts as free. With a mere low priority, kernels would queue for the other.
    const sched_param no_priority{};
    if (kind == JobKind::yielding_program) sched_setscheduler(0, SCHED_IDLE, &no_priority);
    Sandbox sandbox = toolkit_sandbox();
    sandbox.writable = {scratch};
    sandbox.limits = kind == JobKind::kernel ? kernel_limits : program_worker_limits;
    try {
        leave_warden_behind(sandbox, verdict);
        if (kind != JobKind::kernel)
            answer_order(channel, [](const Job& job, const std::string&) { return run_ordered_program(job); });
        else if (confine_this_process(sandbox, false))
            answer_kernel_order(channel);
        else
            answer_from_new_process(channel, sandbox);
    } catch (const std::exception&) {
        _exit(1);
    }
    _exit(0);
}

}  // namespace warpchalk::serve
