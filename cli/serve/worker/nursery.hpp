// The process from which workers are forked. Its compiler is warm, and it never sees an order or a solution, so a
// worker starts in a millisecond and has nothing of another's to give away. When the server ends, in any way, it ends
// the workers and removes their files.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "cli/serve/worker/worker.hpp"
#include "cuda/process/process.hpp"

namespace warpchalk::serve {

// Follows the program's name when it is started as the nursery or as a worker.
inline constexpr const char* worker_argument = "--serve-worker";
int run_worker(std::span<const std::string> arguments);

// The server's side. Any thread may use it.
class Nursery {
public:
    Nursery();
    ~Nursery();
    Nursery(const Nursery&) = delete;
    Nursery& operator=(const Nursery&) = delete;

    // The worker is ended when its channel is closed. For `verdict`, see `become_worker`.
    Channel start_worker(JobKind kind, const MemoryFile& verdict);

private:
    void start();

    std::mutex mutex_;
    Descriptor control_;
    std::optional<Process> process_;
};

}  // namespace warpchalk::serve
