// Which words of global memory the runs of blocks on several cores have touched, and what those held before.
//
// A run claims a word before it touches it. So two runs never race on the host, and as long as no claim is refused they
// do just what they would do one after the other.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk {

class Claims {
public:
    // Memory that is not `writable` is read freely.
    Claims(GlobalMemory& memory, FunctionRef<bool(u32 allocation)> writable);

    bool covers(u32 allocation) const { return arrays_[allocation] != nullptr; }
    // Of an allocation that it covers. False if another run has written any of these words or, for a write, read it.
    // It may also refuse a run its own word, once another run has touched a neighbour.
    bool claim(u16 run, u32 allocation, u64 offset, u64 size, bool writes);
    // Before a write that has been claimed.
    void back_up(u32 allocation, u64 offset, u64 size);
    void undo_writes();

private:
    struct Backup {
        std::once_flag made;
        bool exists = false;
        std::unique_ptr<std::byte[]> bytes;  // Null for zeros.
    };
    struct Array {
        PagedBytes& bytes;
        ZeroedMemory lines;
        std::vector<Backup> pages;
    };

    std::vector<std::unique_ptr<Array>> arrays_;  // By allocation.
};

}  // namespace warpchalk
