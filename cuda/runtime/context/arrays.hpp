// A CUDA array is a pitched allocation with a format.
#pragma once

#include <span>
#include <vector>

#include "cuda/runtime/context/work.hpp"

struct cudaArray {
    warpchalk::runtime::Rows rows;
    cudaChannelFormatDesc format;
    cudaExtent extent;  // In elements, and 0 for a dimension that it lacks.
    unsigned flags;
    bool is_level = false;  // Of a mipmap, with which it is freed.
};

struct cudaMipmappedArray {
    std::vector<cudaArray_t> levels;  // The largest first.
};

namespace warpchalk::runtime {

inline u64 element_bytes(const cudaChannelFormatDesc& format) {
    return static_cast<u64>(format.x + format.y + format.z + format.w) / 8;
}

// Whether each size is at most the limit in its place, as the device's properties list them.
bool is_within(std::initializer_list<u64> sizes, std::span<const int> limits);

// Fails the call unless it has 1, 2 or 4 equal channels.
void require_plain_format(const cudaChannelFormatDesc& format);

inline Rows rows_at(Rows rows, cudaPos position) {
    rows.address += position.z * rows.slice_pitch + position.y * rows.pitch + position.x;
    return rows;
}

// Whether `size` from `start` on ends by `limit`.
inline bool ends_by(u64 start, u64 size, u64 limit) {
    return start <= limit && size <= limit - start;
}

struct TextureRequest {
    cudaResourceDesc resource;
    cudaTextureDesc texture;
};

}  // namespace warpchalk::runtime
