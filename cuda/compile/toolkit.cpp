#include "cuda/compile/toolkit.hpp"

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace warpchalk {
namespace {

bool is_there(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

Toolkit toolkit_of(const std::string& nvcc, const std::string& host_compiler, const std::string& headers) {
    return {.nvcc = nvcc, .host_compiler = host_compiler, .include_folders = {headers, headers + "/cccl"}};
}

// One that is laid out as the toolkit which built us was, with the same host compiler if it has that too.
std::optional<Toolkit> toolkit_under(const std::filesystem::path& root) {
    const std::filesystem::path built_with = WARPCHALK_HOST_COMPILER;
    const std::filesystem::path headers = root / WARPCHALK_CUDA_INCLUDE_IN_TOOLKIT;
    if (root.empty() || !is_there(root / "bin/nvcc") || !is_there(headers / "cccl")) return std::nullopt;
    std::filesystem::path compiler = root / "bin" / built_with.filename();
    if (!is_there(compiler)) compiler = is_there(built_with) ? built_with : "/usr/bin/g++";
    return toolkit_of(root / "bin/nvcc", compiler, headers);
}

Toolkit find_toolkit() {
    std::error_code ignored;
    const auto prefix = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    if (const auto beside = toolkit_under(prefix)) return *beside;
    Toolkit built_with = toolkit_of(WARPCHALK_NVCC, WARPCHALK_HOST_COMPILER, WARPCHALK_CUDA_INCLUDE);
    if (is_there(built_with.nvcc)) return built_with;
    const char* environment = std::getenv("CONDA_PREFIX");
    if (const auto active = toolkit_under(environment != nullptr ? environment : "")) return *active;
    return toolkit_under("/usr/local/cuda").value_or(built_with);
}

}  // namespace

const Toolkit& toolkit() {
    static const Toolkit found = find_toolkit();
    return found;
}

}  // namespace warpchalk
