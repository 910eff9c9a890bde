// The entry points are C functions at global scope, and all of them use these.
#pragma once

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {

inline void require_device_zero(int device) {
    require(device == 0, cudaErrorInvalidDevice);
}

inline bool names_legacy_stream(cudaStream_t stream) {
    return &stream_at(stream) == &context().legacy_stream;
}

}  // namespace warpchalk::runtime
