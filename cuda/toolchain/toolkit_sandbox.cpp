#include "cuda/toolchain/toolkit_sandbox.hpp"

#include <filesystem>
#include <set>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {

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
