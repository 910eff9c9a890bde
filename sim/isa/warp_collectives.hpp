#pragma once

#include "sim/decode/decoder.hpp"

namespace warpchalk {

// `bar.warp.sync`, whose opcode belongs to the barriers.
void decode_warp_barrier(Decoder& decoder);

// The lane that `lane` reads in a shuffle with the operands `b` and `c`. Empty if that is out of range.
std::optional<u32> shuffle_source(const Op& shuffle, u32 lane, u32 b, u32 c);

// Refuses an instruction that is defined only for warps of 32. `intrinsic` is its name in CUDA C++.
void expect_warp_intrinsics(const Decoder& decoder, std::string_view intrinsic);

}  // namespace warpchalk
