// How long a machine takes over things, as data. The H100's are measured by tests/bench/calibrate.
#pragma once

#include <array>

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
    u32 register_banks = 0;          // 2, or 0 if operands cost nothing.
    double longest_stall = 0;        // Of those that the assembler asks for, which it reckons for an H100.
    double source_read_latency = 0;  // Until an instruction that has gone to a queue has read its registers. A guess.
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
    double branch_latency = 0;  // From a taken branch to the warp's next instruction.
    double taken_branch_interval = 0;
    // A barrier of a block takes the first, and the second for each of its warps.
    double barrier_latency = 0;
    double barrier_latency_per_warp = 0;
    double fence_latency = 0;
    double block_interval = 0;  // Between the starts of two blocks on one SM, while all SMs start them.
    // From a block's end to the start of the one that takes its place.
    double block_latency = 0;
    double block_latency_per_warp = 0;
    double kernel_start_cycles = 0;  // What a kernel that stores one word takes more than an empty one.
    double launch_seconds = 0;       // What an empty one takes.
};

// A point of a curve: the whole machine's traffic, read and written, and the mean latency of a load in it.
struct LoadedLatency {
    double bytes_per_cycle = 0;
    double cycles = 0;
};
using LoadedCurve = std::array<LoadedLatency, 8>;

// Latencies are a whole load's, in the SM's cycles. A name that ends in `interval` is the cycles that one takes up.
struct MemoryTiming {
    double shared_latency = 0;
    double shared_wavefront_interval = 0;
    double conflict_latency = 0;     // What each further wavefront adds.
    double memory_issue_cycles = 0;  // Between two loads of one scheduler.
    double constant_latency = 0;
    double constant_address_interval = 0;  // For each different address of a warp's load.
    double constant_address_latency = 0;   // What each further address adds.
    double texture_latency = 0;
    double texture_interval = 0;

    double l1_latency = 0;
    double l1_line_interval = 0;  // For each line that a request touches. Its banks conflict as shared memory's do.
    double l1_fill_cycles = 0;    // What a line that misses takes more than one that hits.
    double l1_bytes = 0;          // With shared memory, which is carved out of it.

    double l2_latency = 0;
    double l2_first_latency = 0;  // The mean, where half of the lines lie only in the other half of L2.
    // Of the arrays that launches go through again and again: the most that wholly hit, and the least that wholly miss.
    double l2_usable_bytes = 0;
    double l2_keeps_none_bytes = 0;
    // Likewise, where each SM goes through a part of its own.
    double l2_own_usable_bytes = 0;
    double l2_own_keeps_none_bytes = 0;
    double l2_read_bytes_per_cycle = 0;
    double l2_write_bytes_per_cycle = 0;
    double l2_scattered_reads_per_cycle = 0;  // Sectors, each in a line of its own.
    double sm_read_bytes_per_cycle = 0;       // Between L2 and one SM, while the others are idle.
    double sm_write_bytes_per_cycle = 0;
    double sm_request_cycles = 0;  // For each line that one SM reads, however little of it.
    double sm_store_cycles = 0;    // And that it writes.

    double dram_latency = 0;
    double dram_latency_spread = 0;  // The standard deviation.
    double dram_fetch_bytes = 0;
    double dram_peak_bytes_per_second = 0;  // Of its pins.
    double dram_read_bytes_per_second = 0;
    double dram_write_bytes_per_second = 0;
    double dram_copy_bytes_per_second = 0;    // Read and written together.
    double dram_random_bytes_per_second = 0;  // Of reads, counting whole fetches.
    LoadedCurve dram_read_curve, dram_copy_curve, l2_read_curve;
};

struct AtomicTiming {
    double global_latency = 0;
    // For each lane, in the whole machine.
    double same_address_interval = 0;
    double float_address_interval = 0;
    double same_line_interval = 0;  // For each request whose lanes have the different words of one line.
    double granule_bytes = 0;       // Atomics within so many aligned bytes wait in one queue.
    double sectors_per_cycle = 0;   // Scattered, in all of L2.
    double shared_latency = 0;
    // Of sums of floats in shared memory: for each lane of a warp that wants one word, and for each of a block.
    double shared_retry_latency = 0;
    double shared_retry_interval = 0;
};

struct MachineTiming {
    SmTiming sm;
    MemoryTiming memory;
    AtomicTiming atomics;
};

const MachineTiming& timing_of(const Machine& machine);

}  // namespace warpchalk
