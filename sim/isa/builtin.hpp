// The functions that the driver supplies to device code, each written for one calling thread.
#pragma once

#include <string>

#include "sim/decode/decoder.hpp"
#include "sim/machine/flow.hpp"

namespace warpchalk {

struct BuiltinCall {
    const Op& op;
    Registers registers;
    u32 lane;
    Execution& execution;

    // An argument of 4 or 8 bytes.
    u64 argument(u32 index) const;
    Dim3 extent_argument(u32 index) const;

    // These report a bad address as the caller's fault.
    u64 load(Address address, u32 bytes) const;
    void store(Address address, u32 bytes, u64 value) const;
    std::string string_at(Address address, std::size_t most = std::string::npos) const;

    // A finding that names this thread: `action` goes on from "Thread 3".
    void report(FindingKind kind, std::string action) const;
};

// What it returns is cut to the size of the call's result.
using Builtin = u64 (*)(const BuiltinCall& call);

// One that only prints, and reads through `load`, is no service.
enum class BuiltinKind : u8 { service, printing };

// Refuses a call with another number of arguments. Threads call in the order of their lanes.
Op& emit_builtin(Decoder& decoder, Builtin builtin, std::size_t arguments, BuiltinKind kind);

template <Builtin builtin, std::size_t arguments, BuiltinKind kind = BuiltinKind::service>
void decode_builtin(Decoder& decoder) {
    emit_builtin(decoder, builtin, arguments, kind);
}

}  // namespace warpchalk
