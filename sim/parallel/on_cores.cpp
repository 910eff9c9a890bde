#include "sim/parallel/on_cores.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace warpchalk {

namespace {

// oneTBB orders a task after its start and before the join, but ThreadSanitizer cannot see into it. These say so again.
std::atomic<std::size_t> forks;
std::atomic<std::size_t> joins;

}  // namespace

void on_cores(std::size_t count, FunctionRef<void(std::size_t)> work) {
    const auto task = [work](std::size_t number) {
        forks.load(std::memory_order_acquire);
        work(number);
        joins.fetch_add(1, std::memory_order_release);
    };
    forks.fetch_add(1, std::memory_order_release);
    const int threads = std::min(static_cast<int>(count), tbb::info::default_concurrency());
    tbb::task_arena(threads).execute([&] { tbb::parallel_for(std::size_t{0}, count, task); });
    joins.load(std::memory_order_acquire);
}

}  // namespace warpchalk
