#include "cuda/device/gpu_objects.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/ptx/module_text.hpp"

namespace warpchalk::gpu {
namespace {

// For child launches and the other runtime calls of a kernel.
std::string device_runtime_library() {
    const std::string& headers = toolkit().include_folders.front();
    for (const std::string& folder :
         {headers + "/../lib", headers + "/../lib64", std::string("/usr/local/cuda/lib64")}) {
        std::string path = folder + "/libcudadevrt.a";
        if (access(path.c_str(), R_OK) == 0) return path;
    }
    throw Unsupported("a kernel calls the CUDA runtime, and the toolkit's libcudadevrt.a is not installed");
}

bool calls_device_runtime(const ModuleImage& image) {
    return image.ptx.find("__cudaCDP2") != std::string::npos;
}

// The driver takes numbers in the place of pointers.
void* option_number(std::size_t number) {
    return std::bit_cast<void*>(number);
}

CUarray_format texel_format(const TextureDescriptor& descriptor) {
    using Channel = TextureDescriptor::Channel;
    if (descriptor.channel == Channel::floating)
        return descriptor.channel_bytes == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    const bool is_signed = descriptor.channel == Channel::signed_integer;
    if (descriptor.channel_bytes == 1) return is_signed ? CU_AD_FORMAT_SIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT8;
    if (descriptor.channel_bytes == 2) return is_signed ? CU_AD_FORMAT_SIGNED_INT16 : CU_AD_FORMAT_UNSIGNED_INT16;
    return is_signed ? CU_AD_FORMAT_SIGNED_INT32 : CU_AD_FORMAT_UNSIGNED_INT32;
}

}  // namespace

CUmodule load_modules(std::span<const ModuleImage> modules, const PtxTarget& target, Fusing fusing) {
    std::vector<std::string> texts;
    for (const ModuleImage& image : modules)
        texts.push_back(ptx_for(fusing == Fusing::allowed ? image.ptx : ptx::unfused_ptx(image.ptx), target));
    std::string log(4096, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_OPTIMIZATION_LEVEL};
    std::array<void*, options.size()> values{
        log.data(), option_number(log.size() - 1),
        option_number(std::ranges::any_of(modules, ptx::is_debug_build, &ModuleImage::ptx) ? 0 : 3)};
    const bool needs_runtime = std::ranges::any_of(modules, calls_device_runtime);
    CUmodule module = nullptr;
    try {
        if (texts.size() == 1 && !needs_runtime) {
            WARPCHALK_DRIVER(cuModuleLoadDataEx, &module, texts[0].c_str(), options.size(), options.data(),
                             values.data());
            return module;
        }
        CUlinkState link = nullptr;
        WARPCHALK_DRIVER(cuLinkCreate, options.size(), options.data(), values.data(), &link);
        for (std::string& text : texts)
            WARPCHALK_DRIVER(cuLinkAddData, link, CU_JIT_INPUT_PTX, text.data(), text.size() + 1, "PTX", 0, nullptr,
                             nullptr);
        if (needs_runtime)
            WARPCHALK_DRIVER(cuLinkAddFile, link, CU_JIT_INPUT_LIBRARY, device_runtime_library().c_str(), 0, nullptr,
                             nullptr);
        void* image = nullptr;
        WARPCHALK_DRIVER(cuLinkComplete, link, &image, nullptr);
        WARPCHALK_DRIVER(cuModuleLoadData, &module, image);
        WARPCHALK_DRIVER(cuLinkDestroy, link);
    } catch (const DriverError& error) {
        throw Unsupported(fmt::format("the driver cannot build the program for sm_{} ({}). {}", target.architecture,
                                      error.name, log.c_str()));
    }
    return module;
}

CUtexObject create_texture(const TextureDescriptor& descriptor) {
    using Shape = TextureDescriptor::Shape;
    if ((descriptor.shape != Shape::line && descriptor.shape != Shape::plane) || descriptor.level_count() > 1 ||
        descriptor.blends_levels != 0)
        throw Unsupported("3D, layered, cube and mipmapped textures are not compared with a GPU");
    CUDA_RESOURCE_DESC resource{};
    const CUarray_format format = texel_format(descriptor);
    if (descriptor.is_buffer != 0) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {descriptor.texels, format, descriptor.channel_count,
                               u64{descriptor.width} * descriptor.channel_count * descriptor.channel_bytes};
    } else {
        resource.resType = CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D = {descriptor.texels, format,          descriptor.channel_count, descriptor.width,
                                descriptor.height, descriptor.pitch};
    }
    CUDA_TEXTURE_DESC sampling{};
    for (std::size_t axis = 0; axis < descriptor.addressing.size(); ++axis)
        sampling.addressMode[axis] = static_cast<CUaddress_mode>(descriptor.addressing[axis]);
    sampling.filterMode = descriptor.linear_filter != 0 ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    sampling.flags = (descriptor.normalized_coordinates != 0 ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                     (descriptor.normalized_reads != 0 ? 0 : CU_TRSF_READ_AS_INTEGER);
    std::ranges::copy(descriptor.border, sampling.borderColor);
    CUtexObject texture = 0;
    WARPCHALK_DRIVER(cuTexObjectCreate, &texture, &resource, &sampling, nullptr);
    return texture;
}

}  // namespace warpchalk::gpu
