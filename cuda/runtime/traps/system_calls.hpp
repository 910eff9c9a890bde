// Linux fails a system call whose buffer is protected, so a seccomp filter stops those that may be given one, and the
// runtime makes them instead. That covers the calls within the C library too, such as `fread`'s.
#pragma once

#include <ucontext.h>

#include <array>
#include <csignal>
#include <optional>

#include "cuda/runtime/traps/touch.hpp"

namespace warpchalk::runtime {

// From now on, in every thread, these calls raise SIGSYS. False if Linux will not do that.
bool stop_system_calls_on(Address begin, Address end);

struct SystemCallForm;

class StoppedCall {
public:
    // Empty if it was another filter that stopped it.
    static std::optional<StoppedCall> of(const siginfo_t& information, ucontext_t& context);

    // Makes the call with each pointer as `reach` gives it, and hands the thread its result.
    void make(Address (*reach)(Address));
    // Afterwards. Of the buffer whose length the result tells.
    std::optional<Touch> transfer() const;
    // Afterwards. Bytes that it may have written besides; their size may be 0.
    std::array<Touch, 2> results() const;

private:
    StoppedCall(const SystemCallForm& form, ucontext_t& context) : form_(form), context_(context) {}
    Address argument(u32 index) const;

    const SystemCallForm& form_;
    ucontext_t& context_;
    long result_ = 0;
};

}  // namespace warpchalk::runtime
