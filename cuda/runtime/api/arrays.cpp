// CUDA arrays and mipmapped ones: which shapes and formats there are, and making them.
#include <fmt/format.h>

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

void require_array(const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags) {
    forbid_during_capture();
    if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0)
        refuse("An array that is mapped in parts or later");
    require(extent.width != 0);
    require_plain_format(given(format));
    require(is_possible_array(extent, flags));
}

// "float", "uchar4". CUDA keeps vectors of halves in those of unsigned shorts.
std::string texel_type_name(const cudaChannelFormatDesc& format) {
    const u64 channels = element_bytes(format) * 8 / static_cast<u64>(format.x);
    const std::string count = channels == 1 ? "" : std::to_string(channels);
    if (format.f == cudaChannelFormatKindFloat)
        return (format.x == 32 ? "float" : channels == 1 ? "__half" : "ushort") + count;
    const std::string sign = format.f == cudaChannelFormatKindSigned ? "" : channels == 1 ? "unsigned " : "u";
    return sign + (format.x == 8 ? "char" : format.x == 16 ? "short" : "int") + count;
}

cudaArray_t add_array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags, Origin origin,
                      std::string name = {}) {
    const u64 pitch = round_up(extent.width * element_bytes(format), pitch_alignment);
    const u64 slice = pitch * std::max<u64>(extent.height, 1);
    ArrayLayout layout{texel_type_name(format), {extent.depth, extent.height, extent.width}};
    std::erase(layout.extents, u64{0});
    const Address address =
        memory().allocate(slice * std::max<u64>(extent.depth, 1), origin, std::move(name), 0, std::move(layout));
    return context().arrays.add({{address, pitch, slice}, format, extent, flags, origin != Origin::array});
}

void remove_array(cudaArray_t array) {
    memory().release(context().arrays.at(array).rows.address);
    context().arrays.remove(array);
}

void allocate_array(cudaArray_t& array, const cudaChannelFormatDesc* format, cudaExtent extent, unsigned flags) {
    array = nullptr;
    require_array(format, extent, flags);
    array = add_array(*format, extent, flags, Origin::array);
}

// As many of the wanted levels as there can be. Layers and faces do not become fewer.
std::vector<cudaArray_t> add_levels(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned wanted,
                                    unsigned flags) {
    const bool is_volume = (flags & (cudaArrayLayered | cudaArrayCubemap)) == 0;
    const auto halve = [](size_t& size) { size = size > 1 ? size / 2 : size; };
    std::vector<cudaArray_t> levels{add_array(format, extent, flags, Origin::mipmap)};
    const std::string name = memory().locate(levels.front()->rows.address).allocation->name;
    try {
        while (levels.size() < wanted && (extent.width > 1 || extent.height > 1 || (is_volume && extent.depth > 1))) {
            halve(extent.width);
            halve(extent.height);
            if (is_volume) halve(extent.depth);
            levels.push_back(add_array(format, extent, flags, Origin::smaller_level,
                                       name.empty() ? "" : fmt::format("(level {} of {})", levels.size(), name)));
        }
    } catch (const Failure&) {
        std::ranges::for_each(levels, remove_array);
        throw;
    }
    return levels;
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
        if (!context().arrays.at(array).is_level) remove_array(array);
    });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
    return call([&] {
        given(mipmap) = nullptr;
        require_array(format, extent, flags);
        require(extent.depth != 0 ||
                is_within({extent.width, extent.height}, context().facts.properties.maxTexture2DMipmap));
        *mipmap = context().mipmaps.add({add_levels(*format, extent, levels, flags)});
    });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level) {
    return call([&] {
        require(array != nullptr);
        const std::vector<cudaArray_t>& levels = context().mipmaps.at(mipmap).levels;
        require(level < levels.size());
        *array = levels[level];
    });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
    return call([&] {
        if (mipmap == nullptr) return;
        wait_for_device();
        std::ranges::for_each(context().mipmaps.at(mipmap).levels, remove_array);
        context().mipmaps.remove(mipmap);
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
