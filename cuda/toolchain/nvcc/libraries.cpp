#include "cuda/toolchain/nvcc/libraries.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::nvcc {
namespace {

struct LibraryPrefix {
    std::string_view prefix;
    std::string_view library;
};

constexpr auto library_prefixes = std::to_array<LibraryPrefix>({
    {"cublas", "cuBLAS"},     {"cufft", "cuFFT"},         {"curand", "cuRAND"},     {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"}, {"cudnn", "cuDNN"},         {"cutensor", "cuTENSOR"}, {"cufile", "cuFile"},
    {"cupti", "CUPTI"},       {"nccl", "NCCL"},           {"npp", "NPP"},           {"nvjpeg", "nvJPEG"},
    {"nvrtc", "NVRTC"},       {"nvJitLink", "nvJitLink"}, {"nvml", "NVML"},         {"nvidia-ml", "NVML"},
    {"nvtx", "NVTX"},         {"nvToolsExt", "NVTX"},     {"nvshmem", "NVSHMEM"},
});

}  // namespace

std::string runtime_library() {
    const std::filesystem::path library = std::filesystem::path(install_prefix()) / "lib/warpchalk" / runtime_soname;
    if (!path_exists(library)) {
        throw InputError(fmt::format("warpchalk's CUDA runtime, {}, is missing. Build or install warpchalk again.",
                                     library.string()));
    }
    return library.string();
}

std::string_view refused_library(std::string_view name) {
    for (const auto& [prefix, library] : library_prefixes) {
        if (name.starts_with(prefix)) return library;
    }
    const bool driver_function = name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
    return driver_function || name == "cuda" ? "The CUDA driver API" : "";
}

void refuse_library(std::string_view library, std::string_view use) {
    throw Unsupported(
        fmt::format("{} is not supported, and this program {}. warpchalk runs the CUDA runtime API and the kernels "
                    "that are compiled with the program, which may use Thrust, CUB and libcu++.",
                    library, use));
}

}  // namespace warpchalk::nvcc
