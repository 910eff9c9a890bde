#include "cuda/toolchain/toolkit.hpp"

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

Toolkit toolkit_of(const std::string& nvcc, const std::string& host_compiler, const std::string& headers) {
    return {.nvcc = nvcc,
            .host_compiler = host_compiler,
            .include_folders = {headers, headers + "/cccl", library_headers_folder()}};
}

// One that is laid out as the toolkit which built us was, with the same host compiler if it has that too.
std::optional<Toolkit> toolkit_under(const std::filesystem::path& root) {
    const std::filesystem::path built_with = WARPCHALK_HOST_COMPILER;
    const std::filesystem::path headers = root / WARPCHALK_CUDA_INCLUDE_IN_TOOLKIT;
    if (root.empty() || !path_exists(root / "bin/nvcc") || !path_exists(headers / "cccl")) return std::nullopt;
    std::filesystem::path compiler = root / "bin" / built_with.filename();
    if (!path_exists(compiler)) compiler = path_exists(built_with) ? built_with : "/usr/bin/g++";
    return toolkit_of(root / "bin/nvcc", compiler, headers);
}

Toolkit find_toolkit() {
    if (const auto beside = toolkit_under(install_prefix())) return *beside;
    Toolkit built_with = toolkit_of(WARPCHALK_NVCC, WARPCHALK_HOST_COMPILER, WARPCHALK_CUDA_INCLUDE);
    if (path_exists(built_with.nvcc)) return built_with;
    const char* environment = std::getenv("CONDA_PREFIX");
    if (const auto active = toolkit_under(environment != nullptr ? environment : "")) return *active;
    return toolkit_under("/usr/local/cuda").value_or(built_with);
}

}  // namespace

std::string library_headers_folder() {
    return install_prefix() + "/lib/warpchalk/include";
}

const Toolkit& toolkit() {
    static const Toolkit found = find_toolkit();
    return found;
}

Sandbox toolkit_sandbox() {
    const auto prefix_of = [](const std::filesystem::path& tool) { return tool.parent_path().parent_path(); };
    Sandbox sandbox{.readable = toolkit().include_folders};
    // Not a whole prefix: its `share` has the exercises' solutions, and it may be someone's home.
    for (const std::filesystem::path& prefix :
         std::set{prefix_of(toolkit().nvcc), prefix_of(toolkit().host_compiler)}) {
        for (const char* part :
             {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "x86_64-conda-linux-gnu"})
            sandbox.readable.push_back(prefix / part);
    }
    sandbox.readable.push_back(install_prefix() + "/lib");
    return sandbox;
}

}  // namespace warpchalk
