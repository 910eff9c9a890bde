// Device memory that several processes have open. Each simulates a copy of its own, and they take turns: a piece of
// work starts from the bytes that the last one left, whichever process did it.
#pragma once

#include <map>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

class LentMemory {
public:
    // What a cudaIpcMemHandle_t holds: the lender's open file of the bytes.
    struct Handle {
        u64 file = 0;  // Its inode, since the descriptor may have come to name another.
        u64 size = 0;
        s32 process = 0;
        s32 descriptor = 0;
    };

    Handle lend(Address address, u64 size);
    // Each opening needs a closing of its own.
    Address open(const Handle& handle);
    void close(Address address);
    // When its allocation is released.
    void forget(Address address);

    // Work that may use memory runs within this.
    void in_turn(FunctionRef<void()> work);
    bool empty() const { return shares_.empty(); }

private:
    struct Share {
        Address address = 0;
        Handle handle;
        int descriptor = -1;
        u64* turns = nullptr;  // The file begins with how many have been taken, and the bytes follow.
        u64 turns_seen = 0;
        u32 openings = 0;

        std::span<std::byte> bytes() const { return {reinterpret_cast<std::byte*>(turns + 1), handle.size}; }
    };

    Share& add(Address address, const Handle& handle, int descriptor);
    static void catch_up(const Share& share);
    static void publish(Share& share);

    std::map<u64, Share> shares_;  // By file, so that every process locks them in one order.
    bool has_worked_ = false;      // Until then, no memory has been written.
};

}  // namespace warpchalk::runtime
