// What a kernel's code alone tells the race detector: where it can write, and how it can synchronise.
#pragma once

#include <set>
#include <vector>

#include "sim/machine/kernel.hpp"

namespace warpchalk::race {

struct KernelFacts {
    struct Site {
        u32 line_id = 0;
        // In a header of the toolkit that has a design of its own, unlike those of `__half` and `__ldg`.
        bool in_library = false;
        bool never_acquires = false;  // An atomic access that the user has called relaxed.
        bool result_ignored = false;  // Of an atomic or a call.
        bool seeds_swap = false;      // Of a load: a compare-and-swap expects its value.
        bool is_copy = false;         // It starts an asynchronous one.
        bool counted = false;         // Of a barrier: it names how many threads take part.
        bool quiet = false;           // Of a barrier: from it to the next, a thread cannot write shared memory.
    };

    // What some accesses to global memory are made through.
    struct Pointers {
        std::vector<u32> parameters;
        bool variables = false;
        bool anywhere = false;
    };

    explicit KernelFacts(const Kernel& kernel);

    std::vector<Site> sites;  // By Pc.

    Pointers written;
    Pointers plain;            // Of all accesses but updates that are atomic for the whole device.
    std::set<u64> scales{1};   // The sizes of elements, among other factors.
    u32 narrowest_global = 8;  // The least size of an element of global memory, or this.

    bool has_barriers = false;
    bool has_counted_barriers = false;
    bool has_quiet_barriers = false;
    bool has_block_atomics = false;
    bool has_copies = false;  // Asynchronous ones.
    bool has_atomic_loads = false;
    bool has_tickets = false;  // Atomics whose results are used.
    bool publishes = false;    // It has fences or releases, which can order any thread before any other.
};

}  // namespace warpchalk::race
