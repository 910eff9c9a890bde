#include "cuda/device/gpu_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/device/driver.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gpu {
namespace {

// The driver serves a smaller request from a pool of its own, whatever address is asked for.
constexpr u64 reservation_bytes = u64{32} << 20;

CUmemAllocationProp device_memory_properties(int device) {
    return {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
}

void reserve_addresses(Address begin, Address end) {
    CUdeviceptr granted = 0;
    WARPCHALK_DRIVER(cuMemAddressReserve, &granted, end - begin, 0, begin, 0);
    if (granted != begin)
        throw Unsupported(
            fmt::format("the driver will not place memory at {:#x}, where the recording has some", begin));
}

}  // namespace

GpuMemory::GpuMemory(const Recording& recording, int device) : device_(device) {
    const CUmemAllocationProp properties = device_memory_properties(device);
    WARPCHALK_DRIVER(cuMemGetAllocationGranularity, &page_bytes_, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    std::map<Address, Address> ranges;
    for (const HostEvent& event : recording.events) {
        const auto* allocate = std::get_if<host::Allocate>(&event.action);
        if (allocate == nullptr) continue;
        Address& end = ranges[allocate->address / reservation_bytes * reservation_bytes];
        end = std::max(end, round_up(allocate->address + allocate->size + 1, reservation_bytes));
    }
    for (auto range = ranges.begin(); range != ranges.end();) {
        const Address begin = range->first;
        Address end = range->second;
        for (; range != ranges.end() && range->first <= end; ++range) end = std::max(end, range->second);
        reserve_addresses(begin, end);
    }
}

void GpuMemory::map_page(Address page) {
    const CUmemAllocationProp properties = device_memory_properties(device_);
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    WARPCHALK_DRIVER(cuMemCreate, &handle, page_bytes_, &properties, 0);
    WARPCHALK_DRIVER(cuMemMap, page, page_bytes_, 0, handle, 0);
    WARPCHALK_DRIVER(cuMemRelease, handle);
    WARPCHALK_DRIVER(cuMemSetAccess, page, page_bytes_, &access, 1);
    WARPCHALK_DRIVER(cuMemsetD8, page, 0, page_bytes_);
}

void GpuMemory::allocate(Address address, u64 size) {
    for (Address page = address / page_bytes_ * page_bytes_; page < address + size; page += page_bytes_)
        if (pages_[page]++ == 0) map_page(page);
    if (size != 0) WARPCHALK_DRIVER(cuMemsetD8, address, 0, size);
}

void GpuMemory::free(Address address, u64 size) {
    WARPCHALK_DRIVER(cuStreamSynchronize, nullptr);
    for (Address page = address / page_bytes_ * page_bytes_; page < address + size; page += page_bytes_) {
        if (--pages_[page] != 0) continue;
        pages_.erase(page);
        WARPCHALK_DRIVER(cuMemUnmap, page, page_bytes_);
    }
}

void GpuMemory::free_all() {
    WARPCHALK_DRIVER(cuStreamSynchronize, nullptr);
    for (const auto& [page, users] : pages_) WARPCHALK_DRIVER(cuMemUnmap, page, page_bytes_);
    pages_.clear();
}

}  // namespace warpchalk::gpu
