// Allocating, freeing and asking about device, pinned and managed memory.
#include <algorithm>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/api/graph_memory.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::runtime {
namespace {

void allocate_into(void** pointer, u64 size, Origin origin, unsigned flags = 0) {
    given(pointer) = nullptr;
    if (size == 0) return;
    forbid_during_capture();
    *pointer = pointer_to(memory().allocate(size, origin, {}, flags));
}

void allocate_rows(void** pointer, size_t& pitch, u64 width, u64 rows) {
    given(pointer) = nullptr;
    require(width <= Memory::device_bytes, cudaErrorMemoryAllocation);
    pitch = rows != 0 ? round_up(width, pitch_alignment) : 0;
    allocate_into(pointer, checked_product(pitch, rows, cudaErrorMemoryAllocation), Origin::device);
}

const Block& block_to_free(void* pointer, std::initializer_list<Origin> origins, cudaError_t otherwise) {
    const Block* block = memory().block_holding(address_of(pointer));
    if (block == nullptr || block->address != address_of(pointer) || std::ranges::count(origins, block->origin) == 0) {
        refuse_free(address_of(pointer), otherwise);
    }
    return *block;
}

// It waits for the device, unless the memory is from a pool.
void free_one_of(void* pointer, std::initializer_list<Origin> origins, cudaError_t otherwise = cudaErrorInvalidValue) {
    forbid_during_capture();
    if (pointer == nullptr) return;
    const Block* block = memory().block_holding(address_of(pointer));
    if (block == nullptr || !block->pool_bytes) wait_for_device();
    memory().release(block_to_free(pointer, origins, otherwise).address);
}

// Whether this is the device's memory or CUDA's own, and not the program's.
bool belongs_to_cuda(const void* pointer) {
    const Block* block = memory().block_holding(address_of(pointer));
    if (block != nullptr) return block->origin != Origin::registered;
    return memory().locate(address_of(pointer)).kind != Place::Kind::pageable;
}

const Block& host_visible_block(const void* pointer) {
    const Block* block = memory().block_holding(address_of(pointer));
    require(block != nullptr && memory().locate(block->address).kind != Place::Kind::device);
    return *block;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
    return call([&] { allocate_into(pointer, size, Origin::device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return call([&] { allocate_rows(pointer, given(pitch), width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    return call([&] {
        given(pitched) = {nullptr, 0, extent.width, extent.height};
        allocate_rows(&pitched->ptr, pitched->pitch, extent.width,
                      checked_product(extent.height, extent.depth, cudaErrorMemoryAllocation));
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
    return call([&] {
        given(pointer) = nullptr;
        require(size == 0 || flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        allocate_into(pointer, size, Origin::managed);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return call([&] { allocate_into(pointer, size, Origin::pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
    return call([&] {
        given(pointer) = nullptr;
        require(size == 0 || flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
        // The C++ overloads of cudaMallocHost come here, and findings should use the name that the user wrote.
        if (session().sources().code_at(current_site().where()).mentions("cudaMallocHost")) {
            set_current_site({"cudaMallocHost", current_site().callers});
        }
        allocate_into(pointer, size, Origin::pinned, flags & cudaHostAllocWriteCombined);
    });
}

cudaError_t cudaFree(void* pointer) {
    return call([&] { free_one_of(pointer, {Origin::device, Origin::managed}); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return call([&] {
        if (usable_stream(stream).capture && pointer != nullptr) return submit(free_node_work(pointer), stream);
        if (stream_at(stream).capture) return;
        forbid_during_capture();
        const Block* block = memory().block_holding(address_of(pointer));
        const bool managed =
            block != nullptr && block->address == address_of(pointer) && block->origin == Origin::managed;
        const cudaError_t otherwise = managed ? cudaErrorNotSupported : cudaErrorInvalidValue;
        if (pointer != nullptr) submit(FreeWork{block_to_free(pointer, {Origin::device}, otherwise).address}, stream);
    });
}

cudaError_t cudaFreeHost(void* pointer) {
    return call([&] { free_one_of(pointer, {Origin::pinned}); });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
    return call([&] {
        // Not cudaHostRegisterIoMemory: there is no other device whose memory it could be.
        constexpr unsigned known = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
        const Address address = address_of(pointer);
        forbid_during_capture();
        require((flags & ~known) == 0 && size != 0 && is_mapped(address, size) && !belongs_to_cuda(pointer));
        require(!memory().overlaps_a_block(address, size), cudaErrorHostMemoryAlreadyRegistered);
        require(!is_denied(address, size, (flags & cudaHostRegisterReadOnly) != 0 ? 'r' : 'w'));
        memory().register_host_memory(address, size, flags & cudaHostRegisterPortable);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return call([&] {
        require(pointer != nullptr);
        const bool unknown = memory().locate(address_of(pointer)).kind == Place::Kind::pageable;
        free_one_of(pointer, {Origin::registered}, unknown ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue);
    });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
    return call([&] {
        given(device_pointer) = nullptr;
        const Origin origin = host_visible_block(host_pointer).origin;
        require(flags == 0 && (origin == Origin::pinned || origin == Origin::registered));
        *device_pointer = host_pointer;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host_pointer) {
    return call([&] { given(flags) = host_visible_block(host_pointer).flags | cudaHostAllocMapped; });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return call([&] {
        if (free != nullptr) *free = Memory::device_bytes - memory().device_bytes_used();
        if (total != nullptr) *total = Memory::device_bytes;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return call([&] {
        void* same = const_cast<void*>(pointer);
        const auto [kind, allocation] = memory().locate(address_of(pointer));
        if (allocation == nullptr || allocation->freed || allocation->kind == AllocationKind::heap ||
            address_of(pointer) - allocation->address >= allocation->size) {
            given(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
        } else if (kind == Place::Kind::device) {
            given(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
        } else {
            given(attributes) = {kind == Place::Kind::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged, 0, same,
                                 same};
        }
    });
}
}

}  // namespace warpchalk::runtime
