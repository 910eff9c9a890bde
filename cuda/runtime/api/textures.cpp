// Texture and surface objects.
#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "cuda/runtime/api/entry.hpp"
#include "sim/isa/formats/texture_descriptor.hpp"

namespace warpchalk::runtime {
namespace {

// A reset frees an object and leaves its request.
template <typename Request>
const Request& request_for(const std::map<cudaTextureObject_t, Request>& objects, cudaTextureObject_t object) {
    require(objects.contains(object) && memory().block_holding(object) != nullptr);
    return objects.at(object);
}

Address create_object(std::span<const TextureDescriptor> levels, Origin origin) {
    const Address object = memory().allocate(levels.size_bytes(), origin);
    session().apply(host::CopyIn{.to = object, .bytes = {std::as_bytes(levels)}}, current_site());
    return object;
}

// A GPU does not notice a handle that is stale or wild.
template <typename Request>
void destroy_object(std::map<cudaTextureObject_t, Request>& objects, cudaTextureObject_t object) {
    if (objects.erase(object) != 0 && memory().block_holding(object) != nullptr) memory().release(object);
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

TextureDescriptor::Shape shape_of_array(const cudaArray& array) {
    using enum TextureDescriptor::Shape;
    const bool layered = (array.flags & cudaArrayLayered) != 0;
    if ((array.flags & cudaArrayCubemap) != 0) return layered ? cubes : cube;
    if (array.extent.height == 0) return layered ? lines : line;
    if (layered) return planes;
    return array.extent.depth != 0 ? volume : plane;
}

TextureDescriptor describe_cuda_array(cudaArray_const_t handle) {
    const cudaArray& array = context().arrays.at(handle);
    TextureDescriptor descriptor = describe_texels(array.format, array.rows, array.extent.width, array.extent.height);
    descriptor.shape = shape_of_array(array);
    descriptor.last_slice = static_cast<u16>(std::max<u64>(array.extent.depth, 1) - 1);
    return descriptor;
}

// Of a mipmap, the largest level.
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
    if (resource.resType == cudaResourceTypeMipmappedArray)
        return describe_cuda_array(context().mipmaps.at(resource.res.mipmap.mipmap).levels.front());
    require(resource.resType == cudaResourceTypeArray);
    return describe_cuda_array(resource.res.array.array);
}

TextureDescriptor::Addressing addressing_for(const TextureDescriptor& descriptor, const cudaTextureDesc& texture,
                                             std::size_t axis) {
    const cudaTextureAddressMode mode = texture.addressMode[axis];
    require(static_cast<unsigned>(mode) <= cudaAddressModeBorder);
    if (texture.seamlessCubemap != 0) return TextureDescriptor::Addressing::next_face;
    // Wrapping and mirroring need normalized coordinates.
    const bool possible = texture.normalizedCoords != 0 || descriptor.is_cube() || mode == cudaAddressModeBorder;
    return static_cast<TextureDescriptor::Addressing>(possible ? mode : cudaAddressModeClamp);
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
    require(texture.seamlessCubemap == 0 || descriptor.is_cube());
    texture.seamlessCubemap = texture.seamlessCubemap != 0 ? 1 : 0;
    texture.readMode = normalized_reads ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    texture.normalizedCoords = texture.normalizedCoords != 0 ? 1 : 0;
    texture.disableTrilinearOptimization = texture.disableTrilinearOptimization != 0 ? 1 : 0;
    descriptor.addressing = {addressing_for(descriptor, texture, 0), addressing_for(descriptor, texture, 1)};
    if (descriptor.shape == TextureDescriptor::Shape::volume)
        descriptor.depth_addressing = addressing_for(descriptor, texture, 2);
    descriptor.linear_filter = linear_filter && descriptor.is_buffer == 0 ? 1 : 0;
    descriptor.normalized_coordinates = texture.normalizedCoords != 0 || descriptor.is_cube() ? 1 : 0;
    descriptor.normalized_reads = normalized_reads ? 1 : 0;
    std::ranges::copy(texture.borderColor, descriptor.border.begin());
    std::ranges::fill(texture.borderColor, 0.0F);
    return texture;
}

// Those that a lookup can reach. Coordinates in a mipmap are normalized, whatever was asked.
std::vector<TextureDescriptor> describe_levels(TextureDescriptor largest, const cudaTextureDesc& texture,
                                               std::span<const cudaArray_t> arrays) {
    constexpr f32 steps = TextureDescriptor::steps_per_level;
    constexpr f32 most_bias = 15 * steps;
    const auto in_steps = [](f32 level, f32 least, f32 most) {
        return std::fmin(std::fmax(level * steps, least), most);
    };
    const f32 last = static_cast<f32>(arrays.size() - 1) * steps;
    largest.normalized_coordinates = 1;
    largest.blends_levels = texture.mipmapFilterMode == cudaFilterModeLinear ? 1 : 0;
    largest.level_bias = static_cast<s16>(in_steps(texture.mipmapLevelBias, -most_bias, most_bias));
    largest.lowest_level = static_cast<u16>(in_steps(texture.minMipmapLevelClamp, 0, last));
    largest.highest_level = static_cast<u16>(in_steps(texture.maxMipmapLevelClamp, largest.lowest_level, last));
    if (largest.blends_levels != 0 && largest.level_count() > 1) {
        if (!largest.can_filter()) refuse("A linear filter between mipmap levels that are read as integers");
        if (texture.maxAnisotropy > 1 && texture.disableTrilinearOptimization == 0)
            refuse("An anisotropic filter between mipmap levels");
    }
    std::vector<TextureDescriptor> levels(largest.level_count(), largest);
    for (std::size_t index = 1; index < levels.size(); ++index) {
        const TextureDescriptor own = describe_cuda_array(arrays[index]);
        levels[index].texels = own.texels;
        levels[index].pitch = own.pitch;
        levels[index].width = own.width;
        levels[index].height = own.height;
        levels[index].last_slice = own.last_slice;
    }
    return levels;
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
        std::vector<TextureDescriptor> levels{descriptor};
        if (resource->resType == cudaResourceTypeMipmappedArray)
            levels = describe_levels(descriptor, kept, context().mipmaps.at(resource->res.mipmap.mipmap).levels);
        *object = create_object(levels, Origin::texture_object);
        context().textures[*object] = {*resource, kept};
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
    return call([&] { destroy_object(context().textures, object); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
    return call([&] { given(resource) = request_for(context().textures, object).resource; });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texture, cudaTextureObject_t object) {
    return call([&] {
        require(texture != nullptr, cudaErrorInvalidResourceHandle);
        *texture = request_for(context().textures, object).texture;
    });
}

// An H100 does not ask for cudaArraySurfaceLoadStore.
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
    return call([&] {
        require(object != nullptr && given(resource).resType == cudaResourceTypeArray);
        TextureDescriptor descriptor = describe_cuda_array(resource->res.array.array);
        descriptor.signature = TextureDescriptor::surface_signature;
        *object = create_object({&descriptor, 1}, Origin::surface_object);
        context().surfaces[*object] = *resource;
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return call([&] { destroy_object(context().surfaces, object); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
    return call([&] {
        require(resource != nullptr, cudaErrorInvalidDevice);  // An odd code, but the H100's.
        *resource = request_for(context().surfaces, object);
    });
}
}

}  // namespace warpchalk::runtime
