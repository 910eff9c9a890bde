// The entry points are C functions at global scope, and all of them use these.
#pragma once

#include "cuda/runtime/context/call.hpp"
#include "cuda/runtime/context/handles.hpp"
#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {

inline void require_device_zero(int device) {
    require(device == 0, cudaErrorInvalidDevice);
}

inline bool names_legacy_stream(cudaStream_t stream) {
    return &stream_at(stream) == &stream_at(cudaStreamLegacy);
}

}  // namespace warpchalk::runtime
