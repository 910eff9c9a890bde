#include "cuda/compile/nvcc/libraries.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "sim/base/error.hpp"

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
    std::error_code error;
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
    const std::filesystem::path library = program.parent_path().parent_path() / "lib/warpchalk" / runtime_soname;
    if (!std::filesystem::exists(library, error)) {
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
