#pragma once

#include "sim/isa/decoder.hpp"

namespace warpchalk {

// `bar.warp.sync`, whose opcode belongs to the barriers.
void decode_warp_barrier(Decoder& decoder);

// Refuses an instruction that is defined only for warps of 32. `intrinsic` is its name in CUDA C++.
void expect_warp_intrinsics(const Decoder& decoder, std::string_view intrinsic);

}  // namespace warpchalk
