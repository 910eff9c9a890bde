// Where the CUDA Toolkit and its host compiler are. The build decides: no environment needs to be active.
#pragma once

#include <string>
#include <vector>

namespace warpchalk {

struct Toolkit {
    std::string nvcc;
    std::string host_compiler;                 // For nvcc's -ccbin.
    std::vector<std::string> include_folders;  // The one with cuda_runtime.h comes first.
};

const Toolkit& toolkit();

}  // namespace warpchalk
