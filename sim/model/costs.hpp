// What the host's calls, the copies and the starts of work cost on a machine, in seconds.
#pragma once

#include "sim/model/machine.hpp"

namespace warpchalk::timeline {

struct SizedCost {
    double seconds = 0;  // Of the smallest.
    double bytes_per_second = 1;
    u64 first_bytes = 0;  // These go at another rate: they fit a cache, or a pipeline has yet to fill.
    double first_bytes_per_second = 1;

    double of_bytes(u64 bytes) const;
    double of(u64 bytes) const { return seconds + of_bytes(bytes); }
};

// The host's time within a call.
struct CallCosts {
    double start_up = 0;  // The first call that needs the GPU.
    double launch = 0;
    double load_program = 0;  // More, for the first of a program's.
    double load_kernel = 0;   // And for each kernel's first.
    double graph_launch = 0;
    double copy = 0;
    double fill = 0;
    double copy_within = 0;
    double host_function = 0;
    double record = 0;
    double stream_wait = 0;
    double synchronize = 0;  // When there is nothing to wait for.
    double create_stream = 0;
    double create_event = 0;
    double from_pool = 0;
    double other = 0;
    SizedCost allocate, free, allocate_pinned, free_pinned, allocate_managed, free_managed;
};

// The GPU's time before a piece of work starts.
struct Gaps {
    double kernel = 0;
    double graph = 0;
    double graph_node = 0;
    double record = 0;
    double other_stream = 0;  // More, after work of another stream.
    double other_engine = 0;  // More, between a kernel and a copy.
    double host_function = 0;
    double child = 0;
    double sibling = 0;     // Between the starts of two children.
    double next_child = 0;  // In one stream.
    double wake = 0;        // From the end of work until the host that waits for it goes on.
};

struct Transfers {
    SizedCost pinned_in, pinned_out, pageable_in, pageable_out, within, fill;
    SizedCost fault_in, fault_out, first_touch, prefetch_in, prefetch_out;
    SizedCost mapped_read, mapped_write;    // A kernel's own use of pinned memory.
    double both_ways_bytes_per_second = 0;  // Each way, while copies go in and out at once.
};

struct Costs {
    CallCosts calls;
    Gaps gaps;
    Transfers transfers;
};

const Costs& costs_of(const Machine& machine);

}  // namespace warpchalk::timeline
