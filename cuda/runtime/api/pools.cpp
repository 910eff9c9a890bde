// Memory pools. A pool holds nothing back, so that a stale pointer stays recognisable.
#include <algorithm>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/api/graph_memory.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::runtime {
namespace {

// Null for the attributes that count bytes.
int* reuse_setting(CUmemPoolHandle_st& pool, cudaMemPoolAttr attribute) {
    const auto index = static_cast<size_t>(attribute) - cudaMemPoolReuseFollowEventDependencies;
    return index < pool.reuses.size() ? &pool.reuses[index] : nullptr;
}

u64 pool_bytes(const CUmemPoolHandle_st& pool, cudaMemPoolAttr attribute) {
    if (attribute == cudaMemPoolAttrReleaseThreshold) return pool.release_threshold;
    if (attribute == cudaMemPoolAttrUsedMemCurrent) return *pool.used_bytes;
    if (attribute == cudaMemPoolAttrUsedMemHigh) return pool.peak_bytes;
    require(attribute == cudaMemPoolAttrReservedMemCurrent || attribute == cudaMemPoolAttrReservedMemHigh);
    refuse("Asking how much memory a pool has reserved");
}

void set_pool_bytes(CUmemPoolHandle_st& pool, cudaMemPoolAttr attribute, u64 bytes) {
    if (attribute == cudaMemPoolAttrReleaseThreshold) {
        pool.release_threshold = bytes;
        return;
    }
    require(bytes == 0 && (attribute == cudaMemPoolAttrUsedMemHigh || attribute == cudaMemPoolAttrReservedMemHigh));
    if (attribute == cudaMemPoolAttrUsedMemHigh) pool.peak_bytes = *pool.used_bytes;
}

void check_pool_properties(const cudaMemPoolProps& properties) {
    const auto [type, id] = properties.location;
    if (properties.allocType == cudaMemAllocationTypeManaged) refuse("A pool of managed memory");
    require(properties.allocType == cudaMemAllocationTypePinned);
    if (type == cudaMemLocationTypeHost || (type == cudaMemLocationTypeHostNuma && id == 0))
        refuse("A memory pool that is not on the device");
    require(type == cudaMemLocationTypeDevice && id == 0);
    require((properties.handleTypes & ~context().facts.properties.memoryPoolSupportedHandleTypes) == 0);
}

void allocate_in_stream(void** pointer, u64 size, CUmemPoolHandle_st& pool, cudaStream_t stream) {
    constexpr u64 growth_bytes = u64{32} << 20;
    const bool captured = usable_stream(stream).capture != nullptr;
    given(pointer) = nullptr;
    if (size == 0) return;
    if (captured) return submit(allocation_node_work(device_pool_properties, size, *pointer), stream);
    forbid_during_capture();
    const u64 most = round_up(std::min(pool.most_bytes, Memory::device_bytes), growth_bytes);
    require(most == 0 || size <= most - *pool.used_bytes, cudaErrorMemoryAllocation);
    const InStream in_stream(stream_at(stream).id);
    ++context().work_issued;
    *pointer = pointer_to(memory().allocate_from_pool(size, pool.used_bytes));
    pool.peak_bytes = std::max(pool.peak_bytes, *pool.used_bytes);
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
    return call([&] {
        require_device_zero(device);
        given(pool) = context().default_pool;
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
    return call([&] {
        require(device == 0);
        given(pool) = context().current_pool;
    });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return call([&] {
        require(device == 0);
        context().current_pool = &context().pools.at(pool);
    });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
    return call([&] {
        check_pool_properties(given(properties));
        require(pool != nullptr);
        *pool = context().pools.add({.most_bytes = properties->maxSize});
    });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return call([&] {
        require(pool != context().default_pool);
        context().pools.remove(pool);
        if (context().current_pool == pool) context().current_pool = context().default_pool;
    });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return call([&] {
        require(value != nullptr);
        if (int* reuses = reuse_setting(context().pools.at(pool), attribute)) {
            *reuses = *static_cast<const int*>(value) != 0 ? 1 : 0;
        } else {
            set_pool_bytes(context().pools.at(pool), attribute, *static_cast<const u64*>(value));
        }
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
    return call([&] {
        require(value != nullptr);
        if (const int* reuses = reuse_setting(context().pools.at(pool), attribute)) {
            *static_cast<int*>(value) = *reuses;
        } else {
            *static_cast<u64*>(value) = pool_bytes(context().pools.at(pool), attribute);
        }
    });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
    return call([&] { context().pools.at(pool); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return call([&] { allocate_in_stream(pointer, size, *context().current_pool, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
    return call([&] { allocate_in_stream(pointer, size, context().pools.at(pool), stream); });
}
}

}  // namespace warpchalk::runtime
