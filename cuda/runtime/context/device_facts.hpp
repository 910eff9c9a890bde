// What an H100 80GB HBM3 says of itself, with the warp size of the simulated machine. It claims features that the
// simulator lacks, such as clusters: a program that goes on to use one is refused by name.
#pragma once

#include <array>
#include <set>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

struct DeviceFacts {
    cudaDeviceProp properties{};
    std::array<int, cudaDevAttrMax> attributes{};
};

DeviceFacts gather_device_facts(const Machine& machine);

// But for the size of the heap, these are kept only to be read back.
struct DeviceSettings {
    unsigned flags = cudaDeviceMapHost;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    std::array<size_t, 7> limits{1024, 8'650'752, 8'388'608, 0, 2048, 64, 9'830'400};  // By cudaLimit.
    std::set<const void*> launched;  // Kernels that have run. One that uses the heap or printf fixes its size.
};

}  // namespace warpchalk::runtime
