// How long a machine takes over things, as data. The H100's are measured by tests/bench/calibrate.
// Within an SM, times are in cycles. The host's and the copy engines' are in seconds.
#pragma once

#include "sim/model/machine.hpp"

namespace warpchalk {

// One class of warp instruction, in cycles.
struct InstructionTiming {
    double latency = 0;   // Until an instruction that needs its result may issue.
    double interval = 0;  // Between two that one scheduler issues, while all the SM's schedulers do so.
};

struct SmTiming {
    double cycles_per_second = 0;
    u32 schedulers = 0;
    InstructionTiming fp32, fp64, half;
    InstructionTiming integer;   // Sums, logic, shifts, comparisons and selections.
    InstructionTiming multiply;  // Of integers, to 32 bits.
    InstructionTiming multiply_wide;
    InstructionTiming bit_count;  // popc, flo and brev.
    InstructionTiming convert, convert_fp64;
    InstructionTiming special;  // MUFU.
    InstructionTiming shuffle, vote, reduce, match;
    InstructionTiming special_register;
    // mma.sync: m16n8k16 of halves, m16n8k8 of tf32, m16n8k32 of bytes, and m8n8k4 of doubles.
    InstructionTiming mma_half, mma_tf32, mma_int8, mma_fp64;
    InstructionTiming load_matrix;  // Of four matrices.
    double branch_latency = 0;      // From a taken branch to the warp's next instruction.
    double barrier_latency = 0;     // From the last warp's arrival.
    double block_interval = 0;      // Between the starts of two blocks on one SM.
    double block_latency = 0;       // From a block's end to the start of the one that takes its place.
};

// Latencies are a whole load's, in the SM's cycles. A name that ends in `interval` is the cycles that one takes up.
struct MemoryTiming {
    double shared_latency = 0;
    double shared_wavefront_interval = 0;
    double constant_latency = 0;
    double constant_address_interval = 0;  // For each different address of a warp's load.
    double texture_latency = 0;
    double texture_interval = 0;

    double l1_latency = 0;
    double l1_line_interval = 0;  // For each line that a request touches.
    double l1_bytes = 0;          // With shared memory, which is carved out of it.
    double l1_sectors_in_flight = 0;

    double l2_latency = 0;
    double l2_far_latency = 0;  // Of data that only the other half of L2 holds.
    double l2_bytes = 0;
    double l2_usable_bytes = 0;  // For data that all SMs read.
    double l2_read_bytes_per_cycle = 0;
    double l2_write_bytes_per_cycle = 0;
    double sm_read_bytes_per_cycle = 0;  // Between one SM and L2.
    double sm_write_bytes_per_cycle = 0;

    double dram_latency = 0;
    double dram_fetch_bytes = 0;
    double dram_peak_bytes_per_second = 0;  // Of its pins.
    double dram_read_bytes_per_second = 0;
    double dram_write_bytes_per_second = 0;
    double dram_copy_bytes_per_second = 0;  // Read and written together.
};

struct AtomicTiming {
    double global_latency = 0;
    double same_address_interval = 0;  // For each lane.
    double same_line_interval = 0;     // For each request whose lanes have different words of one line.
    double sectors_per_cycle = 0;      // Scattered, in all of L2.
    double shared_latency = 0;
    double shared_interval = 0;  // For each lane that meets another in a bank.
};

struct TransferTiming {
    double seconds = 0;  // Of the smallest.
    double bytes_per_second = 0;
};

struct HostTiming {
    double launch_call = 0;    // The host's time in a launch.
    double launch_gap = 0;     // The GPU's time for each of many empty kernels that wait in one stream.
    double timed_launch = 0;   // What two events measure around one empty kernel.
    double timed_nothing = 0;  // And around nothing.
    double first_launch = 0;   // More, to load a kernel.
    double event_call = 0;
    double copy_call = 0;    // The host's time in an asynchronous copy.
    double synchronize = 0;  // When there is nothing to wait for.
    double launch_and_synchronize = 0;
    double malloc_call = 0;
    double free_call = 0;
    double graph_launch_call = 0;
    double graph_node_gap = 0;
    double child_launch = 0;
    TransferTiming pinned_in, pinned_out, pageable_in, pageable_out, within, fill;
    TransferTiming fault_in, fault_out, prefetch_in, prefetch_out, mapped;
    double both_ways_bytes_per_second = 0;  // Each way, while pinned copies go in and out at once.
};

struct MachineTiming {
    SmTiming sm;
    MemoryTiming memory;
    AtomicTiming atomics;
    HostTiming host;
};

const MachineTiming& timing_of(const Machine& machine);

}  // namespace warpchalk
