#include "cuda/runtime/host/other_threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "cuda/runtime/host/quiet_thread.hpp"

namespace warpchalk::runtime {
namespace {

OtherThreads state_of_task(const std::filesystem::path& task) {
    std::string name;
    if (!std::getline(std::ifstream(task / "comm"), name) || name == quiet_thread_name) return OtherThreads::none;
    // The number of the system call that it is in, and the arguments, of which the fourth is a futex's limit of time.
    std::array<std::string, 5> call;
    std::ifstream file(task / "syscall");
    for (std::string& word : call) file >> word;
    if (call[0].empty()) return OtherThreads::unknown;
    return call[0] == std::to_string(SYS_futex) && call[4] == "0x0" ? OtherThreads::blocked : OtherThreads::active;
}

}  // namespace

pid_t this_task() {
    return static_cast<pid_t>(syscall(SYS_gettid));
}

OtherThreads look_at_other_threads(const std::set<pid_t>& ignored) {
    std::error_code failed;
    OtherThreads all = OtherThreads::none;
    for (std::filesystem::directory_iterator task("/proc/self/task", failed), end; task != end;
         task.increment(failed)) {
        const auto number = static_cast<pid_t>(std::strtol(task->path().filename().c_str(), nullptr, 10));
        if (number != this_task())
            all = std::max(all, ignored.contains(number) ? OtherThreads::blocked : state_of_task(task->path()));
    }
    return failed ? OtherThreads::unknown : all;
}

}  // namespace warpchalk::runtime
