// Where the C library's code lies.
#pragma once

#include "cuda/runtime/traps/touch.hpp"

namespace warpchalk::runtime {

struct CLibrary {
    Address begin = 0;
    Address end = 0;
    Address copying_function = 0;  // The one that `memcpy` and `memmove` are on this processor.
    Address allocating_function = 0;

    bool holds(Address code) const { return code >= begin && code < end; }
    bool is_copying(Address code) const;
    // If so, the thread may hold the heap's lock.
    bool may_be_allocating(Address code) const;
};

// The first call must not come from a signal handler.
const CLibrary& c_library();

}  // namespace warpchalk::runtime
