// CUDA arrays: which shapes and formats there are, and making them.

#include <algorithm>
#include <utility>

#include "cuda/runtime/api/entry.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::runtime {
namespace {

// Surfaces have the limits of textures, but for one dimension and for the long and narrow shape of three.
bool is_possible_array(cudaExtent extent, unsigned flags) {
    const cudaDeviceProp& device = context().facts.properties;
    const auto [width, height, depth] = extent;
    const bool surface = (flags & cudaArraySurfaceLoadStore) != 0;
    const bool is_cube = width == height && depth != 0 && depth % 6 == 0;
    switch (flags & ~unsigned{cudaArraySurfaceLoadStore}) {
        case cudaArrayDefault:
            if (height == 0)
                return depth == 0 && std::cmp_less_equal(width, surface ? device.maxSurface1D : device.maxTexture1D);
            if (depth == 0) return is_within({width, height}, device.maxTexture2D);
            return is_within({width, height, depth}, device.maxTexture3D) ||
                   (!surface && is_within({width, height, depth}, device.maxTexture3DAlt));
        case cudaArrayLayered:
            return depth != 0 && is_within({width, height, depth}, device.maxTexture2DLayered);
        case cudaArrayCubemap:
            return is_cube && depth == 6 && std::cmp_less_equal(width, device.maxTextureCubemap);
        case cudaArrayCubemap | cudaArrayLayered:
            return is_cube && is_within({width, depth}, device.maxTextureCubemapLayered);
        case cudaArrayTextureGather:
            return height != 0 && depth == 0 && is_within({width, height}, device.maxTexture2DGather);
        default:
            return false;
    }
}

void allocate_array(cudaArray_t& array, const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags) {
    array = nullptr;
    forbid_during_capture();
    if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0)
        refuse("An array that is mapped in parts or later");
    require(extent.width != 0);
    require_plain_format(given(format));
    require(is_possible_array(extent, flags));
    const u64 pitch = round_up(extent.width * element_bytes(*format), pitch_alignment);
    const u64 slice = pitch * std::max<u64>(extent.height, 1);
    const Address address = memory().allocate(slice * std::max<u64>(extent.depth, 1), Origin::array);
    array = context().arrays.add({{address, pitch, slice}, *format, extent, flags});
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return call([&] { allocate_array(given(array), format, {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return call([&] { allocate_array(given(array), format, extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return call([&] {
        if (array == nullptr) return;
        wait_for_device();
        memory().release(context().arrays.at(array).rows.address);
        context().arrays.remove(array);
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
    return call([&] {
        const cudaArray& array = context().arrays.at(handle);
        if (format != nullptr) *format = array.format;
        if (extent != nullptr) *extent = array.extent;
        if (flags != nullptr) *flags = array.flags;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return call([&] {
        require(format != nullptr);
        *format = context().arrays.at(array).format;
    });
}
}

}  // namespace warpchalk::runtime
