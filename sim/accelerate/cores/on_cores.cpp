#include "sim/accelerate/cores/on_cores.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace warpchalk {

// oneTBB orders its tasks inside a library that ThreadSanitizer cannot see into. So this file is never instrumented,
// and tells it of the fork and the join instead. Both functions are null in a build without it.
[[gnu::weak]] void sanitizer_release(void* edge) __asm__("__tsan_release");
[[gnu::weak]] void sanitizer_acquire(void* edge) __asm__("__tsan_acquire");

void on_cores(std::size_t count, FunctionRef<void(std::size_t)> work) {
    const bool sanitized = &sanitizer_release != nullptr;
    char fork = 0;
    char join = 0;
    const auto task = [&](std::size_t number) {
        if (sanitized) sanitizer_acquire(&fork);
        work(number);
        if (sanitized) sanitizer_release(&join);
    };
    if (sanitized) sanitizer_release(&fork);
    const int threads = std::min(static_cast<int>(count), tbb::info::default_concurrency());
    tbb::task_arena(threads).execute([&] { tbb::parallel_for(std::size_t{0}, count, task); });
    if (sanitized) sanitizer_acquire(&join);
}

}  // namespace warpchalk
