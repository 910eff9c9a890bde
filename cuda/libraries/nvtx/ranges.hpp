// NVTX's ranges and marks, as events. They are no calls to CUDA: they never fail, and leave its last error alone.
#pragma once

#include <string>

#include "sim/base/types.hpp"

namespace warpchalk::nvtx {

// What a handle points to: the name of a domain, which lives for ever. Null is the default one.
using Domain = const std::string*;

struct Label {
    Domain domain = nullptr;
    std::string message;
};

void mark(const char* call, const Label& label);
void push(const char* call, const Label& label);
void pop(const char* call, Domain domain);
// Gives what `end` takes, which is never 0 for a range that is kept.
u64 start(const char* call, const Label& label);
void end(const char* call, u64 id);

}  // namespace warpchalk::nvtx
