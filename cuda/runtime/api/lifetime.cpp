// Sees to it that there is a report however the program ends: by returning, by `_exit`, by Ctrl-C or by a crash.
#include <dlfcn.h>
#include <fmt/format.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <pthread.h>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "cuda/runtime/api/host_touches.hpp"
#include "cuda/runtime/context/unheeded_calls.hpp"
#include "cuda/runtime/host/array_keeper.hpp"
#include "cuda/runtime/host/quiet_thread.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"

namespace warpchalk::runtime {
namespace {

constexpr std::chrono::seconds lock_timeout{10};
constexpr unsigned seconds_for_report = 30;
// A kernel that waited for a write of the host's goes on within the handler that saw it.
constexpr std::size_t signal_stack_bytes = std::size_t{8} << 20;

struct FatalSignal {
    int number = 0;
    Address address = 0;
    bool has_address = false;
    bool was_write = false;
    const char* within_call = nullptr;
    CallStack stack;
};

pid_t reporting_process = 0;  // A fork of it lacks the thread that reports signals.
std::atomic<bool> signal_claimed = false;
FatalSignal fatal_signal;
sem_t signal_arrived;
int quick_exit_status = 0;

bool asks_to_stop(int signal) {
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGPIPE;
}

std::string_view crash_phrase(const FatalSignal& signal) {
    constexpr Address null_page_end = 4096;
    switch (signal.number) {
        case SIGSEGV:
            return signal.has_address && signal.address < null_page_end
                       ? "followed a null pointer (segmentation fault)"
                       : "used memory that it does not own (segmentation fault)";
        case SIGABRT:
            return "was aborted";
        case SIGFPE:
            return "divided a whole number by zero";
        case SIGILL:
            return "met an illegal instruction, perhaps at the end of a function that returns no value,";
        default:
            return "crashed with a bus error";
    }
}

void explain_crash(const FatalSignal& signal) {
    const HostCallSite site{"", session().lines().lines_of(signal.stack)};
    if (signal.has_address) {
        if (std::optional<Finding> finding = explain_host_fault(signal.address, signal.was_write, site)) {
            session().report(std::move(*finding), site);
            return;
        }
    }
    std::string sentence = fmt::format("The program's host code {}{}", crash_phrase(signal), site.at_text());
    if (signal.within_call != nullptr) sentence += fmt::format(", within {}", signal.within_call);
    constexpr std::size_t most_callers = 4;
    for (std::size_t index = 1; index < std::min(site.callers.size(), most_callers + 1); ++index) {
        sentence += fmt::format(", called from {}:{}", site.callers[index].file, site.callers[index].line);
    }
    session().remark(sentence + '.');
}

// On a thread of its own, with a stack and a heap arena that the crash has left alone.
[[noreturn]] void report_after_signal() {
    while (sem_wait(&signal_arrived) != 0) {
    }
    const FatalSignal& signal = fatal_signal;
    const bool crashed = !asks_to_stop(signal.number);
    if (!crashed || signal.within_call == nullptr) {
        [[maybe_unused]] const bool locked = session().mutex().try_lock_for(lock_timeout);
    }
    if (crashed) {
        // The crash may have been within printf, which then still holds the stream's lock.
        fflush_unlocked(stdout);
        report_unheeded_calls();
        explain_crash(signal);
    }
    session().end_process(128 + signal.number);
}

void die_by_default(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

void on_fatal_signal(int number, siginfo_t* information, void* registers) {
    if (getpid() != reporting_process) return die_by_default(number);
    if (asks_to_stop(number) && number != SIGPIPE) session().interrupt() = true;
    if (!signal_claimed.exchange(true)) {
        constexpr greg_t write_fault_bit = 2;
        fatal_signal = {
            .number = number,
            .address = address_of(information->si_addr),
            .has_address = number == SIGSEGV && information->si_code > 0 && information->si_code != SI_KERNEL,
            .was_write = (static_cast<ucontext_t*>(registers)->uc_mcontext.gregs[REG_ERR] & write_fault_bit) != 0,
            .within_call = current_call_name()};
        if (!asks_to_stop(number)) fatal_signal.stack = CallStack::capture();
        sem_post(&signal_arrived);
    }
    if (asks_to_stop(number)) return;
    const InRuntime in_runtime(Border::trap);
    for (unsigned left = seconds_for_report; left > 0;) left = sleep(left);
    die_by_default(number);
}

void catch_fatal_signals() {
    CallStack::capture();  // The unwinder sets itself up when it is first used.
    sem_init(&signal_arrived, 0, 0);
    start_quiet_thread(report_after_signal);

    // So that a stack overflow can be reported too.
    void* stack = mmap(nullptr, signal_stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const stack_t alternative{.ss_sp = stack, .ss_size = signal_stack_bytes};
    if (stack != MAP_FAILED) sigaltstack(&alternative, nullptr);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
        action.sa_sigaction = on_fatal_signal;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

// The lock is never given back: other threads must not go on to make calls that the report lacks.
int finish_run(int status, bool look_for_leaks) {
    constexpr int status_mask = 0xff;
    static thread_local bool finishing = false;
    if (!session().has_report() || std::exchange(finishing, true)) return status;
    if (current_call_name() == nullptr) {
        if (status == 0) run_between_calls([] { context().backlog.wait_out_alone(); });
        if (ArrayKeeper* keeper = session().array_keeper())
            run_between_calls([&] { keeper->look_at_end(session().events_recorded()); });
        session().mutex().lock();
    }
    report_unheeded_calls();
    if (look_for_leaks && status == 0) report_leaks();
    return session().finish(status & status_mask);
}

// Registered before the program's own handlers and destructors, so it runs after them.
void on_program_exit(int status, void* /*unused*/) {
    const int final_status = finish_run(status, true);
    if (final_status == status) return;
    std::fflush(nullptr);
    leave_process(final_status);
}

[[gnu::constructor]] void start_runtime() {
    const InRuntime in_runtime(Border::call);
    reporting_process = getpid();
    context();
    pthread_atfork([] { session().before_fork(); }, nullptr, [] { session().become_fork(); });
    on_exit(on_program_exit, nullptr);
    at_quick_exit([] { _exit(quick_exit_status); });
    catch_host_touches();
    catch_fatal_signals();
}

}  // namespace
}  // namespace warpchalk::runtime

// NOLINTBEGIN(bugprone-reserved-identifier): the C library and the linker choose these names.
extern "C" void _exit(int status) {
    warpchalk::runtime::leave_process(warpchalk::runtime::finish_run(status, false));
}

extern "C" void _Exit(int status) noexcept {
    _exit(status);
}

// Its handlers are not told the status.
extern "C" void quick_exit(int status) noexcept {
    warpchalk::runtime::quick_exit_status = status;
    reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "quick_exit"))(status);
    _exit(status);
}

// No static object of this library is ever destroyed, since the program's own destructors may still need it.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)
