// Memory pools. A pool holds nothing back, so that a stale pointer stays recognisable.
#include <cstring>
#include <map>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/memory.hpp"
#include "cuda/runtime/context/streams.hpp"

struct CUmemPoolHandle_st {
    std::map<cudaMemPoolAttr, warpchalk::u64> settings{{cudaMemPoolReuseFollowEventDependencies, 1},
                                                       {cudaMemPoolReuseAllowOpportunistic, 1},
                                                       {cudaMemPoolReuseAllowInternalDependencies, 1},
                                                       {cudaMemPoolAttrReleaseThreshold, 0}};
};

namespace warpchalk::runtime {
namespace {

cudaMemPool_t default_pool() {
    static CUmemPoolHandle_st* const pool = handles<CUmemPoolHandle_st>().add({});
    return pool;
}

cudaMemPool_t& current_pool() {
    static cudaMemPool_t pool = default_pool();
    return pool;
}

CUmemPoolHandle_st& pool_at(cudaMemPool_t handle) {
    return handles<CUmemPoolHandle_st>().at(handle, cudaErrorInvalidValue);
}

std::span<std::byte> pool_setting(cudaMemPool_t handle, cudaMemPoolAttr attribute) {
    const auto found = pool_at(handle).settings.find(attribute);
    if (found == pool_at(handle).settings.end()) refuse("Asking how much of a memory pool is in use");
    const std::size_t size = attribute == cudaMemPoolAttrReleaseThreshold ? sizeof(u64) : sizeof(int);
    return {reinterpret_cast<std::byte*>(&found->second), size};
}

void allocate_in_stream(void** pointer, u64 size, cudaStream_t stream) {
    if (usable_stream(stream).capture) refuse("Allocating memory within a captured graph");
    require(pointer != nullptr);
    *pointer = size != 0 ? pointer_to(memory().allocate(size, Origin::device)) : nullptr;
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return call([&] {
        require_device_zero(device);
        given(pool) = default_pool();
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return call([&] {
        require_device_zero(device);
        given(pool) = current_pool();
    });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return call([&] {
        require_device_zero(device);
        current_pool() = &pool_at(pool);
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return call([&] {
        if (given(properties).location.type != cudaMemLocationTypeDevice)
            refuse("A memory pool that is not on the device");
        require_device_zero(properties->location.id);
        given(pool) = handles<CUmemPoolHandle_st>().add({});
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return call([&] {
        require(pool != default_pool());
        handles<CUmemPoolHandle_st>().remove(pool, cudaErrorInvalidValue);
        if (current_pool() == pool) current_pool() = default_pool();
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return call([&] {
        require(value != nullptr);
        const std::span setting = pool_setting(pool, attribute);
        std::memcpy(setting.data(), value, setting.size());
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return call([&] {
        require(value != nullptr);
        const std::span setting = pool_setting(pool, attribute);
        std::memcpy(value, setting.data(), setting.size());
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
    return call([&] { pool_at(pool); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return call([&] { allocate_in_stream(pointer, size, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return call([&] {
        pool_at(pool);
        allocate_in_stream(pointer, size, stream);
    });
}
}

}  // namespace warpchalk::runtime
