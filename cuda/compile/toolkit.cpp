#include "cuda/compile/toolkit.hpp"

namespace warpchalk {

const Toolkit& toolkit() {
    static const Toolkit built_with{
        .nvcc = WARPCHALK_NVCC,
        .host_compiler = WARPCHALK_HOST_COMPILER,
        .include_folders = {WARPCHALK_CUDA_INCLUDE, WARPCHALK_CUDA_INCLUDE "/cccl"},
    };
    return built_with;
}

}  // namespace warpchalk
