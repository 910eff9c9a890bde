// Lays out a function's local memory. The compiler puts all local arrays in one depot and reaches each as
// `%SPL + offset`, so the depot is split at those offsets to give every array bounds of its own.
#pragma once

#include <map>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

class LocalLayout {
public:
    LocalLayout(Kernel& kernel, u32 function);

    // Where a `.local` variable, or a parameter that has been given local memory, starts in the function's.
    u32 place(u32 variable);
    // Its address in a frame at the bottom of the stack.
    Address address_of(u32 variable);
    // What to add to the immediate of this instruction, so that its result belongs to a part of the depot.
    u64 retag(const ptx::Instruction& instruction) const;
    u32 bytes() const { return bytes_; }

private:
    u32 add_array(LocalArray array);
    void split_depot(u32 variable);

    Kernel& kernel_;
    u32 function_;
    const ptx::Function& source_;
    u32 bytes_ = 0;
    std::map<u32, u32> arrays_;  // By variable: the whole of it.
    std::map<u64, u64> retags_;  // By offset in the depot.
};

}  // namespace warpchalk
