// CUDA arrays, and texture objects of one and two dimensions.
#include <algorithm>
#include <map>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/arrays.hpp"
#include "cuda/runtime/context/device_facts.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "sim/isa/texture_descriptor.hpp"
#include "sim/machine/machine.hpp"

namespace warpchalk::runtime {
namespace {

struct TextureRequest {
    cudaResourceDesc resource;
    cudaTextureDesc texture;
};

std::map<cudaTextureObject_t, TextureRequest>& texture_requests() {
    static std::map<cudaTextureObject_t, TextureRequest> requests;
    return requests;
}

const TextureRequest& texture_request(cudaTextureObject_t object) {
    require(texture_requests().contains(object) && memory().block_holding(object) != nullptr);
    return texture_requests()[object];
}

TextureDescriptor describe_format(const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindNone) refuse("A packed, planar or compressed texture format");
    const int count = format.w != 0 ? 4 : format.y != 0 ? 2 : 1;
    const bool even =
        format.y == (count > 1 ? format.x : 0) && format.z == format.w && format.w == (count > 2 ? format.x : 0);
    const bool sized = format.x == 16 || format.x == 32 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
    require(even && sized && format.f != cudaChannelFormatKindNone, cudaErrorInvalidChannelDescriptor);
    return {.channel = static_cast<TextureDescriptor::Channel>(format.f),
            .channel_bytes = static_cast<u8>(format.x / 8),
            .channel_count = static_cast<u8>(count)};
}

TextureDescriptor describe_texels(const cudaChannelFormatDesc& format, Rows rows, u64 width, u64 height) {
    TextureDescriptor descriptor = describe_format(format);
    const cudaDeviceProp& device = device_facts().properties;
    require(rows.address % device.texturePitchAlignment == 0 && memory().locate(rows.address).allocation != nullptr);
    require(width != 0 && width <= static_cast<u64>(device_facts().attributes[cudaDevAttrMaxTexture1DLinearWidth]));
    require(height != 0 && height <= static_cast<u64>(device.maxTexture2D[1]));
    descriptor.texels = rows.address;
    descriptor.pitch = rows.pitch;
    descriptor.width = static_cast<u32>(width);
    descriptor.height = static_cast<u32>(height);
    return descriptor;
}

TextureDescriptor describe_resource(const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& [pointer, format, size] = resource.res.linear;
        TextureDescriptor descriptor =
            describe_texels(format, {address_of(pointer), size}, size / std::max<u64>(element_bytes(format), 1), 1);
        descriptor.is_buffer = 1;
        return descriptor;
    }
    if (resource.resType == cudaResourceTypePitch2D) {
        const auto& [pointer, format, width, height, pitch] = resource.res.pitch2D;
        require(pitch % device_facts().properties.texturePitchAlignment == 0 && pitch >= width * element_bytes(format));
        return describe_texels(format, {address_of(pointer), pitch}, width, height);
    }
    if (resource.resType != cudaResourceTypeArray) refuse("A mipmapped texture");
    const cudaArray& array = handles<cudaArray>().at(resource.res.array.array);
    if (array.extent.depth != 0) refuse("A 3D, layered or cube texture");
    return describe_texels(array.format, array.rows, array.extent.width, std::max<u64>(array.extent.height, 1));
}

void describe_sampling(TextureDescriptor& descriptor, const cudaTextureDesc& texture) {
    if (texture.sRGB != 0) refuse("An sRGB texture");
    const bool floating = descriptor.channel == TextureDescriptor::Channel::floating;
    const bool normalized_reads = texture.readMode == cudaReadModeNormalizedFloat;
    const bool linear_filter = texture.filterMode == cudaFilterModeLinear && descriptor.is_buffer == 0;
    require(!normalized_reads || (!floating && descriptor.channel_bytes < 4), cudaErrorInvalidNormSetting);
    require(!linear_filter || floating || normalized_reads, cudaErrorInvalidFilterSetting);
    for (std::size_t axis = 0; axis < descriptor.addressing.size(); ++axis) {
        const cudaTextureAddressMode mode = texture.addressMode[axis];
        require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
        // Wrapping and mirroring need normalized coordinates.
        const bool possible = texture.normalizedCoords != 0 || mode == cudaAddressModeBorder;
        descriptor.addressing[axis] =
            static_cast<TextureDescriptor::Addressing>(possible ? mode : cudaAddressModeClamp);
    }
    descriptor.linear_filter = linear_filter ? 1 : 0;
    descriptor.normalized_coordinates = texture.normalizedCoords != 0 ? 1 : 0;
    descriptor.normalized_reads = normalized_reads ? 1 : 0;
    std::ranges::copy(texture.borderColor, descriptor.border.begin());
}

cudaArray_t allocate_array(const cudaChannelFormatDesc& format, cudaExtent extent, unsigned flags) {
    describe_format(format);
    require(extent.width != 0);
    const u64 pitch = round_up(checked_product(extent.width, element_bytes(format)), pitch_alignment);
    const u64 slice = checked_product(pitch, std::max<u64>(extent.height, 1));
    require(slice != 0);
    const Address address = memory().allocate(checked_product(slice, std::max<u64>(extent.depth, 1)), Origin::array);
    return handles<cudaArray>().add({{address, pitch, slice}, format, extent, flags});
}

}  // namespace

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return call([&] { given(array) = allocate_array(given(format), {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    return call([&] { given(array) = allocate_array(given(format), extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return call([&] {
        if (array == nullptr) return;
        wait_for_device();
        memory().release(handles<cudaArray>().at(array).rows.address);
        handles<cudaArray>().remove(array);
    });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
    return call([&] {
        const cudaArray& array = handles<cudaArray>().at(handle);
        if (format != nullptr) *format = array.format;
        if (extent != nullptr) *extent = array.extent;
        if (flags != nullptr) *flags = array.flags;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return call([&] { given(format) = handles<cudaArray>().at(array).format; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* texture, const cudaResourceViewDesc* view) {
    return call([&] {
        if (view != nullptr) refuse("A texture with a resource view");
        require(object != nullptr);
        TextureDescriptor descriptor = describe_resource(given(resource));
        describe_sampling(descriptor, given(texture));
        *object = memory().allocate(sizeof descriptor, Origin::texture_object);
        session().apply(host::CopyIn{.to = *object, .bytes = {std::as_bytes(std::span{&descriptor, 1})}},
                        current_site());
        texture_requests()[*object] = {*resource, *texture};
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return call([&] {
        if (object == 0) return;
        texture_request(object);
        texture_requests().erase(object);
        memory().release(object);
    });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
    return call([&] { given(resource) = texture_request(object).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texture, cudaTextureObject_t object) {
    return call([&] { given(texture) = texture_request(object).texture; });
}
}

}  // namespace warpchalk::runtime
