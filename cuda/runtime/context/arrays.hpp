// A CUDA array is a pitched allocation with a format.
#pragma once

#include "cuda/runtime/context/work.hpp"

struct cudaArray {
    warpchalk::runtime::Rows rows;
    cudaChannelFormatDesc format;
    cudaExtent extent;  // In elements, and 0 for a dimension that it lacks.
    unsigned flags;
};

namespace warpchalk::runtime {

inline u64 element_bytes(const cudaChannelFormatDesc& format) {
    return static_cast<u64>(format.x + format.y + format.z + format.w) / 8;
}

// The part of an array that begins at a position; `x` and the extent's width are in bytes.
Rows rows_of_array(cudaArray_const_t handle, cudaPos position, const Extent& extent);

}  // namespace warpchalk::runtime
