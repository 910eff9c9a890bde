// NVIDIA's driver, loaded when it is first called, so that one binary works with and without a GPU.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

#include "sim/base/types.hpp"

namespace warpchalk::gpu {

class DriverError : public std::runtime_error {
public:
    DriverError(const std::string& function, CUresult result);

    std::string name;  // "CUDA_ERROR_ILLEGAL_ADDRESS"
};

// Throws Unsupported if there is no driver, or it lacks the function.
void* driver_function(const char* name);

inline void check_driver(const char* function, CUresult result) {
    if (result != CUDA_SUCCESS) throw DriverError(function, result);
}

}  // namespace warpchalk::gpu

// cuda.h renames many functions by macro, as in cuMemcpyHtoD_v2, and only another macro can see the new name.
#define WARPCHALK_QUOTED(name) #name
// Gives the CUresult.
#define WARPCHALK_TRY_DRIVER(function, ...) \
    reinterpret_cast<decltype(&(function))>(::warpchalk::gpu::driver_function(WARPCHALK_QUOTED(function)))(__VA_ARGS__)
// Throws DriverError.
#define WARPCHALK_DRIVER(function, ...) \
    ::warpchalk::gpu::check_driver(#function, WARPCHALK_TRY_DRIVER(function, __VA_ARGS__))
