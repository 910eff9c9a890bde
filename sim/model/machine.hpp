// The simulated GPUs, as data.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

// Of the rows that cudaMallocPitch gives.
inline constexpr u32 pitch_alignment = 512;

// What an H100 allows. The teaching machines share it.
struct Limits {
    u32 multiprocessors = 132;
    u32 threads_per_multiprocessor = 2048;
    u32 blocks_per_multiprocessor = 32;
    u32 registers_per_multiprocessor = 65536;
    u32 shared_bytes_per_multiprocessor = 233472;
    u32 threads_per_block = 1024;
    u32 shared_bytes_per_block = 49152;
    u32 shared_bytes_per_block_opt_in = 232448;
    u32 constant_bytes = 65536;
    Dim3 block{1024, 1024, 64};
    Dim3 grid{2147483647, 65535, 65535};
};

struct Machine {
    std::string_view name;
    std::string_view title;        // "NVIDIA H100: warps of 32"
    std::string_view sector_noun;  // What a lesson calls the unit in which global memory moves.
    u32 warp_size = 0;
    u32 sector_bytes = 0;
    u32 line_bytes = 0;
    u32 banks = 0;
    bool runs_warp_intrinsics = false;
    Limits limits;

    static constexpr u32 bank_bytes = 4;

    u32 warps_in(Dim3 block) const { return static_cast<u32>((block.count() + warp_size - 1) / warp_size); }
};

std::span<const Machine> machines();
// Throws InputError, listing the names, if there is none such.
const Machine& machine_named(std::string_view name);

// Why a GPU would refuse this launch, in a sentence; empty if it would not.
std::string launch_problem(const Limits& limits, Dim3 grid, Dim3 block, u64 shared_bytes, u64 shared_limit);

}  // namespace warpchalk
