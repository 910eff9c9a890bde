// Where the CUDA Toolkit and its host compiler are: beside an installed warpchalk, or else where the build found them.
// Only if both are gone are the active conda environment and /usr/local/cuda tried.
#pragma once

#include <string>
#include <vector>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

struct Toolkit {
    std::string nvcc;
    std::string host_compiler;                 // For nvcc's -ccbin.
    std::vector<std::string> include_folders;  // The one with cuda_runtime.h comes first.
};

const Toolkit& toolkit();
// Our own headers, for libraries that the toolkit lacks. It is the last of the include folders.
std::string library_headers_folder();

// The toolkit, its host compiler, and our runtime with the libraries that it needs. Nothing is writable.
Sandbox toolkit_sandbox();

}  // namespace warpchalk
