// GPU memory at the very addresses that a recording used, so that every pointer in it is valid as it stands.
// Managed and pinned memory become device memory. An allocation takes whole pages, of 2 MiB as a rule.
#pragma once

#include <map>

#include "sim/model/recording.hpp"

namespace warpchalk::gpu {

class GpuMemory {
public:
    // Reserves the addresses of all the recording's allocations until the process ends, since the driver does not grant
    // an address twice. Throws Unsupported if it refuses some.
    GpuMemory(const Recording& recording, int device);

    // It starts as zeros, as on the simulator.
    void allocate(Address address, u64 size);
    void free(Address address, u64 size);
    void free_all();

private:
    void map_page(Address page);

    int device_;
    std::size_t page_bytes_ = 0;
    std::map<Address, u32> pages_;  // How many allocations lie in each.
};

}  // namespace warpchalk::gpu
