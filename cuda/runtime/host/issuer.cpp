#include "cuda/runtime/host/issuer.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "cuda/runtime/clock/program_clock.hpp"
#include "cuda/runtime/traps/registered_pages.hpp"

namespace warpchalk::runtime {
namespace {

struct Issuer {
    StreamId stream = no_stream;
    u32 thread = 0;
};

[[gnu::tls_model("initial-exec")]] thread_local Issuer issuer;

// It has a lock of its own, since a thread may start while another runs a kernel.
struct ProgramThreads {
    std::mutex mutex;
    std::atomic<pid_t> process = 0;  // The one whose threads are told apart.
    std::atomic<bool> has_news = false;
    u32 last_number = 0;
    std::map<pthread_t, u32> numbers;
    std::vector<HostEvent> events;

    void note(u32 thread, host::Wait wait) {
        events.push_back({.action = wait, .thread = thread});
        has_news = true;
    }
};

ProgramThreads& program_threads() {
    static ProgramThreads only;
    return only;
}

struct ThreadStart {
    void* (*function)(void*);
    void* argument;
    u32 number;
};

void* run_numbered(void* erased) {
    const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(erased));
    issuer.thread = start.number;
    return start.function(start.argument);
}

void* run_as_own(void* erased) {
    const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(erased));
    become_runtimes_thread();
    return start.function(start.argument);
}

bool is_told_apart() {
    const pid_t process = getpid();
    return program_threads().process == process && (issuer.thread != 0 || syscall(SYS_gettid) == process);
}

}  // namespace

StreamId current_stream() {
    return issuer.stream;
}

u32 current_thread() {
    return issuer.thread;
}

InStream::InStream(StreamId stream, u32 issuing_thread)
    : outer_(std::exchange(issuer.stream, stream)), outer_thread_(std::exchange(issuer.thread, issuing_thread)) {}

InStream::~InStream() {
    issuer.stream = outer_;
    issuer.thread = outer_thread_;
}

void tell_threads_apart() {
    program_threads().process = getpid();
}

std::vector<HostEvent> take_thread_events() {
    ProgramThreads& threads = program_threads();
    if (!threads.has_news) return {};
    const std::lock_guard lock(threads.mutex);
    threads.has_news = false;
    return std::exchange(threads.events, {});
}

// These two stand in for the C library's.
extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                             void* (*function)(void*), void* argument) noexcept {
    static const auto create = reinterpret_cast<decltype(&::pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
    const LiftedPages lifted;  // The C library blocks every signal meanwhile.
    if (is_in_runtime()) {
        auto* start = new (std::nothrow) ThreadStart{function, argument, 0};
        if (start == nullptr) return EAGAIN;
        const int error = create(thread, attributes, run_as_own, start);
        if (error != 0) delete start;
        return error;
    }
    if (!is_told_apart()) return create(thread, attributes, function, argument);
    ProgramThreads& threads = program_threads();
    const std::lock_guard lock(threads.mutex);
    const u32 number = ++threads.last_number;
    const std::size_t earlier_events = threads.events.size();
    threads.note(number, {host::Awaited::thread_start, issuer.thread});
    // One that a host function starts comes after that stream's work.
    if (issuer.stream != no_stream) threads.note(number, {host::Awaited::stream, issuer.stream});
    auto* start = new (std::nothrow) ThreadStart{function, argument, number};
    const int error = start == nullptr ? EAGAIN : create(thread, attributes, run_numbered, start);
    if (error == 0) {
        threads.numbers[*thread] = number;
    } else {
        delete start;
        threads.events.resize(earlier_events);
    }
    return error;
}

extern "C" [[gnu::visibility("default")]] int pthread_join(pthread_t thread, void** result) {
    static const auto join = reinterpret_cast<decltype(&::pthread_join)>(dlsym(RTLD_NEXT, "pthread_join"));
    if (!is_told_apart()) return join(thread, result);
    ProgramThreads& threads = program_threads();
    std::unique_lock lock(threads.mutex);
    // Once it is joined, a new thread may get its handle.
    const auto known = threads.numbers.extract(thread);
    lock.unlock();
    const int error = join(thread, result);
    lock.lock();
    if (known && error == 0) threads.note(issuer.thread, {host::Awaited::thread_end, known.mapped()});
    return error;
}

}  // namespace warpchalk::runtime
