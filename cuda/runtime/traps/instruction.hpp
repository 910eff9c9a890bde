// The x86-64 instruction at which a thread met a protected page: what it touches, and ways to get it done.
#pragma once

#include <ucontext.h>

#include <optional>

#include "cuda/runtime/traps/touch.hpp"

namespace warpchalk::runtime {

// `rep movs` or `rep stos`, upwards.
struct StringOperation {
    Address to = 0;
    std::optional<Address> from;
    u64 size = 0;
    u32 width = 1;
};

struct DecodedInstruction;

// Only one thread at a time may make these.
class StoppedInstruction {
public:
    StoppedInstruction(ucontext_t& context, Address fault);

    // Unless `is_exact`, only the byte that faulted.
    const Touch& touch() const { return touch_; }
    bool is_exact() const { return exact_; }
    // The C library's string functions read whole vectors, beyond the bytes that they were asked about. Empty if these
    // may all be such bytes.
    std::optional<Touch> meant_touch() const;
    std::optional<StringOperation> string_operation() const;

    // Makes the thread go on at a copy of it that uses the alias. False if there can be none.
    bool divert_to_alias() const;

private:
    ucontext_t& context_;
    const DecodedInstruction& decoded_;
    Touch touch_;
    bool exact_ = false;
};

// Does the first `size` bytes of it at these places, and leaves the thread to do the rest.
void perform_in_part(ucontext_t& context, const StringOperation& operation, void* to, const void* from);

// While on, the thread gets a SIGTRAP after each instruction.
void set_stepping(ucontext_t& context, bool on);

}  // namespace warpchalk::runtime
