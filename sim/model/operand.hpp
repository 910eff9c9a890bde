// The memory that one argument of a library's function stands for.
#pragma once

#include <string>

#include "sim/base/types.hpp"

namespace warpchalk::host {

// Equally spaced runs of bytes: the elements of a vector, or the columns of a matrix.
struct Operand {
    std::string name;          // The parameter's, as in the library's manual: "A".
    std::string element_type;  // "float"
    Address address = 0;
    u64 run_bytes = 0;
    u64 runs = 1;
    u64 pitch = 0;

    bool empty() const { return run_bytes == 0 || runs == 0; }
    // Without the gaps.
    u64 bytes() const { return runs * run_bytes; }
    // From the first byte to the last. More than any allocation has if it is empty, or its runs overlap.
    u64 span() const {
        u64 total = 0;
        const bool senseless = empty() || (runs > 1 && pitch < run_bytes) ||
                               __builtin_mul_overflow(runs - 1, pitch, &total) ||
                               __builtin_add_overflow(total, run_bytes, &total);
        return senseless ? ~u64{0} : total;
    }
    Address address_of_run(u64 run) const { return address + run * pitch; }
};

}  // namespace warpchalk::host
