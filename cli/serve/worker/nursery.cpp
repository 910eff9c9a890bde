#include "cli/serve/worker/nursery.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>

#include "cli/serve/worker/work_folder.hpp"
#include "cuda/sandbox/isolation.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::serve {
namespace {

// What asks for a worker: its kind, with its channel and its verdict.
struct WorkerRequest {
    using Descriptors = std::array<int, 2>;

    WorkerRequest() = default;
    WorkerRequest(const WorkerRequest&) = delete;
    WorkerRequest& operator=(const WorkerRequest&) = delete;

    JobKind kind = JobKind::kernel;
    iovec content{&kind, sizeof kind};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> rights{};
    msghdr message{.msg_iov = &content, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
};

bool send_request(int control, JobKind kind, const WorkerRequest::Descriptors& descriptors) {
    WorkerRequest request;
    request.kind = kind;
    cmsghdr* head = CMSG_FIRSTHDR(&request.message);
    head->cmsg_len = CMSG_LEN(sizeof descriptors);
    head->cmsg_level = SOL_SOCKET;
    head->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(head), descriptors.data(), sizeof descriptors);
    return sendmsg(control, &request.message, MSG_NOSIGNAL) > 0;
}

class Brood {
public:
    explicit Brood(int control) : control_(control) {
        sigset_t awaited;
        sigemptyset(&awaited);
        for (const int number : {SIGCHLD, SIGTERM}) sigaddset(&awaited, number);
        sigprocmask(SIG_BLOCK, &awaited, &usual_signals_);
        signals_ = Descriptor(signalfd(-1, &awaited, SFD_CLOEXEC));
    }

    void serve() {
        while (serve_once()) reap();
        for (const Child& child : children_)
            if (child.id > 0) kill(child.id, SIGTERM);
        // It adopts what the workers leave, so nothing writes after this.
        while (wait(nullptr) > 0) continue;
    }

private:
    struct Child {
        pid_t id = 0;  // 0 once it has ended.
        Descriptor channel;
        std::string scratch;
    };

    // False when it is time to end.
    bool serve_once() {
        std::vector<pollfd> watched{{control_.number(), POLLIN, 0}, {signals_.number(), POLLIN, 0}};
        for (const Child& child : children_) watched.push_back({child.channel.number(), 0, 0});
        poll(watched.data(), watched.size(), -1);
        auto hung_up = watched.begin() + 2;
        for (Child& child : children_) {
            if ((hung_up++)->revents == 0) continue;
            kill(child.id, SIGTERM);
            child.channel = Descriptor();
        }
        signalfd_siginfo signal{};
        if (watched[1].revents != 0 && read(signals_.number(), &signal, sizeof signal) > 0 &&
            signal.ssi_signo == SIGTERM)
            return false;
        return watched[0].revents == 0 || take_request();
    }

    bool take_request() {
        WorkerRequest request;
        if (recvmsg(control_.number(), &request.message, MSG_CMSG_CLOEXEC) <= 0) return false;
        WorkerRequest::Descriptors given{-1, -1};
        if (const cmsghdr* head = CMSG_FIRSTHDR(&request.message))
            std::memcpy(given.data(), CMSG_DATA(head), std::min(head->cmsg_len - CMSG_LEN(0), sizeof given));
        Child child{.channel = Descriptor(given[0]), .scratch = folder_.new_scratch()};
        const Descriptor verdict(given[1]);
        if (verdict.number() < 0 || child.scratch.empty()) return true;
        child.id = fork();
        if (child.id == 0) {
            close_all_but(given);
            sigprocmask(SIG_SETMASK, &usual_signals_, nullptr);
            become_worker(request.kind, Channel(std::move(child.channel)), verdict.number(), child.scratch);
        }
        children_.push_back(child.id > 0 ? std::move(child) : Child{.scratch = child.scratch});
        return true;
    }

    void reap() {
        for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) > 0;) {
            const auto child = std::ranges::find(children_, ended, &Child::id);
            if (child != children_.end()) *child = {.scratch = child->scratch};
        }
        // If a dying tool still writes there, its own end brings another try.
        children_.remove_if([](const Child& child) {
            std::error_code failed;
            if (child.id == 0) std::filesystem::remove_all(child.scratch, failed);
            return child.id == 0 && !failed;
        });
    }

    Descriptor control_;
    Descriptor signals_;
    sigset_t usual_signals_{};
    WorkFolder folder_;
    std::list<Child> children_;
};

void run_nursery(int control) {
    // It must outlive the server, and a Ctrl-C.
    prctl(PR_SET_PDEATHSIG, 0);
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    compile_kernel({.source = {.name = "warm.cu", .text = "__global__ void warm(float* x) { x[threadIdx.x] += 1; }"},
                    .build = Build::optimised});
    Brood(control).serve();
}

// The server's may hold secrets.
std::vector<std::string> environment_for_workers() {
    constexpr std::array kept{"TMPDIR", "CONDA_PREFIX", "LD_LIBRARY_PATH", "WARPCHALK_VECTORS", "ASAN_OPTIONS"};
    std::vector<std::string> changes{"PATH=/usr/bin:/bin"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name(*entry, std::strcspn(*entry, "="));
        if (std::ranges::count(kept, name) == 0) changes.push_back(name);
    }
    return changes;
}

}  // namespace

int run_worker(std::span<const std::string> arguments) {
    if (arguments.size() != 2) throw InputError("only `warpchalk serve` starts a worker");
    const int descriptor = std::stoi(arguments[1]);
    if (arguments[0] == "nursery") {
        run_nursery(descriptor);
    } else {
        Channel channel{Descriptor(descriptor)};
        answer_kernel_order(channel);
    }
    return 0;
}

Nursery::Nursery() {
    start();
}

Nursery::~Nursery() {
    control_ = Descriptor();
    if (process_) process_->wait();
}

void Nursery::start() {
    auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    // In the root folder, since debug information names the compiler's.
    process_.emplace(
        Command{.arguments = {own_executable(), worker_argument, "nursery", std::to_string(theirs.number())},
                .shown_name = "warpchalk",
                .folder = "/",
                .environment = environment_for_workers(),
                .inherited = {theirs.number()},
                .input = nothing.number(),
                .output = nothing.number(),
                .errors = nothing.number()});
    control_ = std::move(ours);
}

Channel Nursery::start_worker(JobKind kind, const MemoryFile& verdict) {
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    const WorkerRequest::Descriptors given{theirs.number(), verdict.descriptor()};
    const std::lock_guard lock(mutex_);
    if (!send_request(control_.number(), kind, given)) {
        try {
            start();
        } catch (const InputError& error) {
            throw std::runtime_error(error.what());  // It has a path, and is no fault of the order's.
        }
        send_request(control_.number(), kind, given);
    }
    return Channel(std::move(ours));
}

}  // namespace warpchalk::serve
