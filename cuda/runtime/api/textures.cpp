// Texture objects of one and two dimensions.
#include <algorithm>
#include <map>

#include "cuda/runtime/api/entry.hpp"
#include "sim/isa/texture_descriptor.hpp"

namespace warpchalk::runtime {
namespace {

const TextureRequest& texture_request(cudaTextureObject_t object) {
    require(context().textures.contains(object) && memory().block_holding(object) != nullptr);
    return context().textures[object];
}

u64 widest_buffer(const cudaChannelFormatDesc& format) {
    require_plain_format(format);
    return std::min(u64{1} << 30, (u64{1} << 32) / element_bytes(format));
}

// One with no texels has one. As on a GPU, whether the memory is there shows only when it is fetched.
TextureDescriptor describe_texels(const cudaChannelFormatDesc& format, Rows rows, u64 width, u64 height) {
    require(rows.address != 0 && rows.address % context().facts.properties.textureAlignment == 0);
    TextureDescriptor descriptor{.channel = static_cast<TextureDescriptor::Channel>(format.f),
                                 .channel_bytes = static_cast<u8>(format.x / 8),
                                 .channel_count = static_cast<u8>(format.w != 0   ? 4
                                                                  : format.y != 0 ? 2
                                                                                  : 1)};
    descriptor.texels = rows.address;
    descriptor.pitch = rows.pitch;
    descriptor.width = static_cast<u32>(std::max<u64>(width, 1));
    descriptor.height = static_cast<u32>(std::max<u64>(height, 1));
    return descriptor;
}

TextureDescriptor describe_resource(const cudaResourceDesc& resource) {
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& [pointer, format, size] = resource.res.linear;
        const u64 widest = widest_buffer(format);
        const u64 width = size / element_bytes(format);
        require(width <= widest);
        TextureDescriptor descriptor = describe_texels(format, {address_of(pointer), size}, width, 1);
        descriptor.is_buffer = 1;
        return descriptor;
    }
    if (resource.resType == cudaResourceTypePitch2D) {
        const auto& [pointer, format, width, height, pitch] = resource.res.pitch2D;
        const cudaDeviceProp& device = context().facts.properties;
        require_plain_format(format);
        require(pitch % device.texturePitchAlignment == 0 &&
                is_within({width, height, pitch}, device.maxTexture2DLinear));
        return describe_texels(format, {address_of(pointer), pitch}, width, height);
    }
    if (resource.resType == cudaResourceTypeMipmappedArray) refuse("A mipmapped texture");
    require(resource.resType == cudaResourceTypeArray);
    const cudaArray& array = context().arrays.at(resource.res.array.array);
    if (array.extent.depth != 0) refuse("A 3D, layered or cube texture");
    return describe_texels(array.format, array.rows, array.extent.width, array.extent.height);
}

// Gives the settings as they are read back.
cudaTextureDesc describe_sampling(TextureDescriptor& descriptor, cudaTextureDesc texture) {
    if (texture.sRGB != 0) refuse("An sRGB texture");
    const bool floating = descriptor.channel == TextureDescriptor::Channel::floating;
    const bool normalized_reads =
        texture.readMode != cudaReadModeElementType && !floating && descriptor.channel_bytes < 4;
    const bool linear_filter = texture.filterMode == cudaFilterModeLinear;
    require(!linear_filter || floating || normalized_reads, cudaErrorInvalidFilterSetting);
    require(texture.readMode != cudaReadModeNormalizedFloat || normalized_reads, cudaErrorInvalidNormSetting);
    for (const cudaTextureFilterMode mode : {texture.filterMode, texture.mipmapFilterMode})
        require(static_cast<unsigned>(mode) <= cudaFilterModeLinear);
    require(texture.seamlessCubemap == 0);
    texture.readMode = normalized_reads ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    texture.normalizedCoords = texture.normalizedCoords != 0 ? 1 : 0;
    texture.disableTrilinearOptimization = texture.disableTrilinearOptimization != 0 ? 1 : 0;
    for (std::size_t axis = 0; axis < descriptor.addressing.size(); ++axis) {
        const cudaTextureAddressMode mode = texture.addressMode[axis];
        require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
        // Wrapping and mirroring need normalized coordinates.
        const bool possible = texture.normalizedCoords != 0 || mode == cudaAddressModeBorder;
        descriptor.addressing[axis] =
            static_cast<TextureDescriptor::Addressing>(possible ? mode : cudaAddressModeClamp);
    }
    descriptor.linear_filter = linear_filter && descriptor.is_buffer == 0 ? 1 : 0;
    descriptor.normalized_coordinates = static_cast<u8>(texture.normalizedCoords);
    descriptor.normalized_reads = normalized_reads ? 1 : 0;
    std::ranges::copy(texture.borderColor, descriptor.border.begin());
    std::ranges::fill(texture.borderColor, 0.0F);
    return texture;
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* format, int device) {
    return call([&] {
        require(width != nullptr && format != nullptr);
        require_device_zero(device);
        *width = widest_buffer(*format);
    });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* texture, const cudaResourceViewDesc* view) {
    return call([&] {
        if (view != nullptr) refuse("A texture with a resource view");
        require(object != nullptr);
        TextureDescriptor descriptor = describe_resource(given(resource));
        require(texture != nullptr, cudaErrorInvalidResourceHandle);
        const cudaTextureDesc kept = describe_sampling(descriptor, *texture);
        *object = memory().allocate(sizeof descriptor, Origin::texture_object);
        session().apply(host::CopyIn{.to = *object, .bytes = {std::as_bytes(std::span{&descriptor, 1})}},
                        current_site());
        context().textures[*object] = {*resource, kept};
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return call([&] {
        // A GPU does not notice a handle that is stale or wild.
        if (context().textures.erase(object) != 0 && memory().block_holding(object) != nullptr)
            memory().release(object);
    });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
    return call([&] { given(resource) = texture_request(object).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texture, cudaTextureObject_t object) {
    return call([&] {
        require(texture != nullptr, cudaErrorInvalidResourceHandle);
        *texture = texture_request(object).texture;
    });
}
}

}  // namespace warpchalk::runtime
