// Signals that the runtime must see first, and that no thread may block. The program's own handlers get the rest.
#pragma once

#include <dlfcn.h>
#include <ucontext.h>

#include <csignal>

namespace warpchalk::runtime {

// False if the signal is the program's. It may be entered again while it runs.
using TrapHandler = bool (*)(const siginfo_t& information, ucontext_t& context);

// For SIGSEGV, SIGTRAP and SIGSYS.
void take_signal(int number, TrapHandler handler);

// While one lives, this thread may have been stopped within any function of the C library, such as `printf`.
class InterruptedCode {
public:
    InterruptedCode() { ++depth(); }
    ~InterruptedCode() { --depth(); }
    InterruptedCode(const InterruptedCode&) = delete;
    InterruptedCode& operator=(const InterruptedCode&) = delete;

    static bool is_here() { return depth() != 0; }

private:
    static int& depth() {
        static thread_local int count = 0;
        return count;
    }
};

// The function that one of ours stands in for.
template <typename Function>
Function* next_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace warpchalk::runtime
