#include "cuda/runtime/host/process_tree.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

namespace warpchalk::runtime {
namespace {

// Names the head's counts, for programs that are started by `exec`.
constexpr const char* tree_variable = "WARPCHALK_FAMILY";
constexpr u64 tree_signature = 0x796c'696d'6166'6377;
constexpr int milliseconds_for_forks_to_end = 2000;

template <class Shared>
Shared* map_shared(int descriptor) {
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? nullptr : static_cast<Shared*>(memory);
}

}  // namespace

ProcessTree::ProcessTree(bool is_head) {
    const char* path = std::getenv(tree_variable);
    if (is_head || path == nullptr || !join(path)) found();
}

// The head may have ended, and the path may have come to name another file.
bool ProcessTree::join(const char* path) {
    struct stat file{};
    if (stat(path, &file) != 0 || file.st_nlink != 0 || file.st_size != sizeof(Unreported)) return false;
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    auto* unreported = map_shared<Unreported>(descriptor);
    close(descriptor);
    if (unreported == nullptr || unreported->signature != tree_signature) return false;
    unreported_ = unreported;
    role_ = Role::started;
    return true;
}

void ProcessTree::found() {
    const int descriptor = memfd_create("warpchalk-family", MFD_CLOEXEC);
    if (ftruncate(descriptor, sizeof(Unreported)) == 0) unreported_ = map_shared<Unreported>(descriptor);
    if (unreported_ == nullptr) return;
    unreported_->signature = tree_signature;
    setenv(tree_variable, fmt::format("/proc/{}/fd/{}", getpid(), descriptor).c_str(), 1);
}

void ProcessTree::before_fork() {
    if (role_ == Role::head && lifeline_[0] < 0 && pipe2(lifeline_.data(), O_CLOEXEC) != 0) lifeline_ = {-1, -1};
}

void ProcessTree::become_fork() {
    role_ = Role::fork;
    used_cuda_ = false;
}

void ProcessTree::note_use_of_cuda() {
    if (!std::exchange(used_cuda_, true) && role_ != Role::head && unreported_ != nullptr) ++own_count();
}

bool ProcessTree::forks_live_on() {
    if (lifeline_[0] < 0) return false;
    close(lifeline_[1]);
    pollfd hung_up{.fd = lifeline_[0]};
    int ready = 0;
    while ((ready = poll(&hung_up, 1, milliseconds_for_forks_to_end)) < 0 && errno == EINTR) {
    }
    return ready == 0;
}

std::optional<Unchecked> ProcessTree::leave(const Report& report) {
    if (role_ != Role::head) {
        const bool clean =
            !report.has_errors() && report.unsupported.empty() && report.unchecked.empty() && !report.interrupted;
        if (clean && used_cuda_ && unreported_ != nullptr) --own_count();
        return std::nullopt;
    }
    constexpr const char* forked = "what a child process made by `fork` did";
    if (forks_live_on())
        return Unchecked{forked,
                         "A child process was still running when the program ended. Wait for it, as with `waitpid`."};
    if (unreported_ == nullptr || unreported_->forks + unreported_->started == 0) return std::nullopt;
    return Unchecked{unreported_->forks != 0 ? forked : "what another program that this one started did",
                     "A child process used CUDA and did not end with a clean report. This report covers only the first "
                     "process; what the child could tell is on standard error, above."};
}

}  // namespace warpchalk::runtime
