#include "cuda/toolchain/nvcc/libraries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <set>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::nvcc {
namespace {

struct LibraryPrefix {
    std::string_view prefix;
    std::string_view library;
};

constexpr auto declared_libraries = std::to_array<LibraryPrefix>({
    {"cublas", "cuBLAS"},
    {"curand", "cuRAND"},
    {"cupti", "CUPTI"},
    {"nvrtc", "NVRTC"},
    {"nvtx", "NVTX"},
    {"nvToolsExt", "NVTX"},
});

constexpr auto undeclared_libraries = std::to_array<LibraryPrefix>({
    {"cublasLt", "cuBLASLt"},
    {"cublasXt", "This part of cuBLASXt"},
    {"cufft", "cuFFT"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
    {"cutensor", "cuTENSOR"},
    {"cufile", "cuFile"},
    {"nccl", "NCCL"},
    {"npp", "NPP"},
    {"nvjpeg", "nvJPEG"},
    {"nvml", "NVML"},
    {"nvidia-ml", "NVML"},
    {"nvshmem", "NVSHMEM"},
    {"nvJitLink", "nvJitLink"},
});

// The libraries have C interfaces, so a function with its parameters spelled out is the user's own.
bool is_c_name(std::string_view symbol) {
    return std::ranges::all_of(symbol, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

}  // namespace

std::string runtime_library() {
    const std::filesystem::path library = std::filesystem::path(install_prefix()) / "lib/warpchalk" / runtime_soname;
    if (!path_exists(library)) {
        throw InputError(fmt::format("warpchalk's CUDA runtime, {}, is missing. Build or install warpchalk again.",
                                     library.string()));
    }
    return library.string();
}

std::string_view undeclared_library(std::string_view identifier) {
    for (const auto& [prefix, library] : undeclared_libraries) {
        const bool is_constant = lower_case(identifier).starts_with(lower_case(prefix) + '_');
        const bool goes_on_in_capitals =
            identifier.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", prefix.size()) != std::string_view::npos;
        if (is_constant || (identifier.starts_with(prefix) && goes_on_in_capitals)) return library;
    }
    return {};
}

std::string refusing_functions(std::string_view linker_log) {
    std::set<std::string_view> names;
    const std::vector<std::string_view> parts = split(linker_log, "undefined reference to `");
    for (std::size_t index = 1; index < parts.size(); ++index) {
        const std::string_view symbol = parts[index].substr(0, parts[index].find('\''));
        if (is_c_name(symbol) && !library_of(symbol).empty()) names.insert(symbol);
    }
    std::string code;
    for (const std::string_view name : names) {
        code += fmt::format(R"(.text
.globl {0}
.type {0}, @function
{0}:
    lea 1f(%rip), %rdi
    lea 2f(%rip), %rsi
    jmp __warpchalkRefuse@PLT
.section .rodata
1:  .asciz "{0}"
2:  .asciz "{1}'s function {0}"
)",
                            name, library_of(name));
    }
    return code.empty() ? code : code + ".section .note.GNU-stack, \"\", @progbits\n";
}

std::string_view library_of(std::string_view name) {
    for (const auto& [prefix, library] : undeclared_libraries)
        if (name.starts_with(prefix)) return library;
    for (const auto& [prefix, library] : declared_libraries)
        if (name.starts_with(prefix)) return library;
    const bool driver_function = name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
    return driver_function || name == "cuda" ? "The CUDA driver API" : "";
}

void refuse_library(std::string_view library, std::string_view use) {
    throw Unsupported(
        fmt::format("{} is not supported, and this program {}. warpchalk runs the CUDA runtime API, the common "
                    "parts of cuBLAS and cuRAND, and the program's own kernels, which may use Thrust, CUB and libcu++.",
                    library, use));
}

}  // namespace warpchalk::nvcc
