#include "sim/model/costs.hpp"

#include <algorithm>

namespace warpchalk::timeline {
namespace {

constexpr double us = 1e-6;
constexpr double gb = 1e9;
constexpr u64 mib = 1 << 20;

// From the named lines of tests/data/hardware/host_timing.txt. Of its runs the fastest counts, since whatever else a
// host does can only slow it. tests/sim/timeline holds the model to them.
constexpr Costs h100_costs{
    .calls = {.start_up = 0.22,          // first.context
              .launch = 3.45 * us,       // timed.each_of_launches
              .load_program = 260 * us,  // first.timed_launch
              .load_kernel = 10 * us,    // first.call_of_fourth_kernel
              .graph_launch = 1.9 * us,  // graph.*.call, and the rest call.*
              .copy = 1.7 * us,
              .fill = 3.5 * us,
              .copy_within = 4.3 * us,
              .host_function = 6.6 * us,
              .record = 1.08 * us,
              .stream_wait = 0.23 * us,
              .synchronize = 0.42 * us,
              .create_stream = 4.8 * us,
              .create_event = 0.42 * us,
              .from_pool = 0.6 * us,
              .other = 0.19 * us,
              .allocate = {2.5 * us, 9500 * gb, 4 * mib, 92 * gb},
              .free = {2.5 * us, 3200 * gb, 4 * mib, 100 * gb},
              .allocate_pinned = {830 * us, 2.3 * gb},
              .free_pinned = {320 * us, 9.6 * gb},
              .allocate_managed = {14 * us, 34000 * gb},
              .free_managed = {12 * us, 66000 * gb}},
    .gaps = {.kernel = 1.7 * us,  // gap.*
             .graph = 0.98 * us,  // graph.*.gap
             .graph_node = 0.785 * us,
             .record = 1.27 * us,
             .other_stream = 0.9 * us,  // timed.kernels_of_us.*.streams.1
             .other_engine = 3.85 * us,
             .host_function = 23.8 * us,
             .child = 11 * us,  // children.*
             .sibling = 0.55 * us,
             .next_child = 6.9 * us,
             .wake = 4 * us},                          // waited.launch
    .transfers = {.pinned_in = {2.3 * us, 47.7 * gb},  // copy.*
                  .pinned_out = {1.6 * us, 52.9 * gb},
                  .pageable_in = {2.3 * us, 6.25 * gb, 8 * mib, 10.5 * gb},
                  .pageable_out = {2.3 * us, 11.3 * gb, mib, 7.5 * gb},
                  .within = {2 * us, 1500 * gb, 8 * mib, 3100 * gb},
                  .fill = {1.7 * us, 3220 * gb},
                  .fault_in = {115 * us, 7.9 * gb, mib, 4.1 * gb},  // managed.*
                  .fault_out = {33 * us, 6.3 * gb},
                  .first_touch = {88 * us, 11.4 * gb, mib, 6.2 * gb},
                  .prefetch_in = {150 * us, 46 * gb},
                  .prefetch_out = {160 * us, 11.6 * gb},
                  .mapped_read = {1.3 * us, 47.3 * gb},  // mapped.*
                  .mapped_write = {0.2 * us, 50 * gb},
                  .both_ways_bytes_per_second = 30.5 * gb},  // copy.in_beside_out
};

// Round numbers.
constexpr Costs chalkboard_costs{
    .calls = {.launch = 10 * us,
              .graph_launch = 10 * us,
              .copy = 10 * us,
              .fill = 10 * us,
              .copy_within = 10 * us,
              .host_function = 10 * us,
              .record = 1 * us,
              .stream_wait = 1 * us,
              .synchronize = 1 * us,
              .create_stream = 1 * us,
              .create_event = 1 * us,
              .from_pool = 1 * us,
              .other = 1 * us,
              .allocate = {100 * us, 1000 * gb},
              .free = {100 * us, 1000 * gb},
              .allocate_pinned = {100 * us, 10 * gb},
              .free_pinned = {100 * us, 10 * gb},
              .allocate_managed = {100 * us, 1000 * gb},
              .free_managed = {100 * us, 1000 * gb}},
    .gaps = {.kernel = 10 * us,
             .graph_node = 5 * us,
             .host_function = 20 * us,
             .child = 20 * us,
             .sibling = 5 * us,
             .next_child = 10 * us},
    .transfers = {.pinned_in = {10 * us, 20 * gb},
                  .pinned_out = {10 * us, 20 * gb},
                  .pageable_in = {10 * us, 10 * gb},
                  .pageable_out = {10 * us, 10 * gb},
                  .within = {10 * us, 250 * gb},
                  .fill = {10 * us, 500 * gb},
                  .fault_in = {100 * us, 5 * gb},
                  .fault_out = {100 * us, 5 * gb},
                  .first_touch = {100 * us, 500 * gb},
                  .prefetch_in = {10 * us, 20 * gb},
                  .prefetch_out = {10 * us, 20 * gb},
                  .mapped_read = {100 * us, 20 * gb},
                  .mapped_write = {100 * us, 20 * gb},
                  .both_ways_bytes_per_second = 20 * gb},
};

}  // namespace

double SizedCost::of_bytes(u64 bytes) const {
    const u64 first = std::min(bytes, first_bytes);
    return static_cast<double>(first) / first_bytes_per_second + static_cast<double>(bytes - first) / bytes_per_second;
}

const Costs& costs_of(const Machine& machine) {
    return machine.name == "chalkboard" ? chalkboard_costs : h100_costs;
}

}  // namespace warpchalk::timeline
