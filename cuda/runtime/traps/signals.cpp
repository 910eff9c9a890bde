#include "cuda/runtime/traps/signals.hpp"

#include <array>
#include <cerrno>

namespace warpchalk::runtime {
namespace {

struct TakenSignal {
    TrapHandler handler = nullptr;
    struct sigaction programs{};
};

std::array<TakenSignal, NSIG> taken_signals;

bool is_taken(int number) {
    return number > 0 && number < NSIG && taken_signals[number].handler != nullptr;
}

int real_sigaction(int number, const struct sigaction* action, struct sigaction* before) {
    static auto* const real = next_function<int(int, const struct sigaction*, struct sigaction*)>("sigaction");
    return real(number, action, before);
}

int real_sigmask(int how, const sigset_t* signals, sigset_t* before) {
    static auto* const real = next_function<int(int, const sigset_t*, sigset_t*)>("pthread_sigmask");
    return real(how, signals, before);
}

sigset_t without_traps(sigset_t signals) {
    for (const int number : {SIGSEGV, SIGTRAP, SIGSYS}) sigdelset(&signals, number);
    return signals;
}

void pass_to_program(int number, siginfo_t* information, void* context) {
    const struct sigaction action = taken_signals[number].programs;
    if (action.sa_handler == SIG_IGN && information->si_code <= 0) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        const struct sigaction by_default{};
        real_sigaction(number, &by_default, nullptr);
        raise(number);
        return;
    }
    if ((action.sa_flags & SA_RESETHAND) != 0) taken_signals[number].programs = {};
    sigset_t blocked = without_traps(action.sa_mask);
    if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, number);
    real_sigmask(SIG_BLOCK, &blocked, nullptr);
    (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(number, information, context) : action.sa_handler(number);
}

void on_taken_signal(int number, siginfo_t* information, void* context) {
    const int programs_errno = errno;
    const bool ours = taken_signals[number].handler(*information, *static_cast<ucontext_t*>(context));
    errno = programs_errno;
    if (!ours) pass_to_program(number, information, context);
}

}  // namespace

void take_signal(int number, TrapHandler handler) {
    real_sigmask(SIG_BLOCK, nullptr, nullptr);  // It is looked up now, and not within a handler.
    struct sigaction action{};
    action.sa_sigaction = on_taken_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    taken_signals[number].handler = handler;
    real_sigaction(number, &action, &taken_signals[number].programs);
}

// These stand in for the C library's.
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int sigaction(int number, const struct sigaction* action, struct sigaction* before) noexcept {
    struct sigaction wanted{};
    if (action != nullptr) wanted = *action;
    wanted.sa_mask = without_traps(wanted.sa_mask);
    wanted.sa_flags |= SA_ONSTACK;  // The thread's own may lie on a page that is protected.
    if (!is_taken(number)) return real_sigaction(number, action != nullptr ? &wanted : nullptr, before);
    if (before != nullptr) *before = taken_signals[number].programs;
    if (action != nullptr) taken_signals[number].programs = wanted;
    return 0;
}

extern "C" sighandler_t signal(int number, sighandler_t handler) noexcept {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    struct sigaction before{};
    return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

extern "C" int pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
    if (signals == nullptr || how == SIG_UNBLOCK) return real_sigmask(how, signals, before);
    const sigset_t allowed = without_traps(*signals);
    return real_sigmask(how, &allowed, before);
}

extern "C" int sigprocmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
    const int error = pthread_sigmask(how, signals, before);
    if (error != 0) errno = error;
    return error != 0 ? -1 : 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

}  // namespace warpchalk::runtime
