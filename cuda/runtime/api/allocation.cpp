// Allocating, freeing and asking about device, pinned and managed memory.
#include <algorithm>

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/streams.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "sim/machine/machine.hpp"

namespace warpchalk::runtime {
namespace {

void allocate_into(void** pointer, u64 size, Origin origin, unsigned flags = 0) {
    given(pointer) = nullptr;
    forbid_during_capture();
    if (size != 0) *pointer = pointer_to(memory().allocate(size, origin, {}, flags));
}

u64 allocate_rows(void** pointer, u64 width, u64 rows) {
    require(width <= Memory::device_bytes, cudaErrorMemoryAllocation);
    const u64 pitch = round_up(width, pitch_alignment);
    allocate_into(pointer, checked_product(pitch, rows, cudaErrorMemoryAllocation), Origin::device);
    return pitch;
}

void free_one_of(void* pointer, std::initializer_list<Origin> origins, cudaError_t otherwise = cudaErrorInvalidValue) {
    if (pointer == nullptr) return;
    const Block* block = memory().block_holding(address_of(pointer));
    if (block == nullptr || block->address != address_of(pointer) || std::ranges::count(origins, block->origin) == 0) {
        refuse_free(address_of(pointer), otherwise);
    }
    memory().release(block->address);
}

void wait_before_freeing() {
    forbid_during_capture();
    wait_for_device();
}

const Block& host_visible_block(const void* pointer, Place::Kind kind) {
    const Block* block = memory().block_holding(address_of(pointer));
    require(block != nullptr && memory().locate(block->address).kind == kind);
    return *block;
}

// There is one copy of managed memory, so moving it and advising on it change nothing.
void require_managed(const void* pointer, u64 size, cudaMemLocation location = {}) {
    const Block& block = host_visible_block(pointer, Place::Kind::managed);
    require(size <= block.address + block.size - address_of(pointer));
    if (location.type == cudaMemLocationTypeDevice) require_device_zero(location.id);
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
    return call([&] { allocate_into(pointer, size, Origin::device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return call([&] {
        require(pitch != nullptr);
        *pitch = allocate_rows(pointer, width, height);
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
    return call([&] {
        given(pitched) = {nullptr, 0, extent.width, extent.height};
        pitched->pitch = allocate_rows(&pitched->ptr, extent.width,
                                       checked_product(extent.height, extent.depth, cudaErrorMemoryAllocation));
    });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
    return call([&] {
        require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        allocate_into(pointer, size, Origin::managed);
    });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return call([&] { allocate_into(pointer, size, Origin::pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
    return call([&] {
        require(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
        // The C++ overloads of cudaMallocHost come here, and findings should use the name that the user wrote.
        if (session().sources().text_of(current_site().where()).find("cudaMallocHost") != std::string_view::npos) {
            set_current_site({"cudaMallocHost", current_site().callers});
        }
        allocate_into(pointer, size, Origin::pinned, flags);
    });
}

cudaError_t cudaFree(void* pointer) {
    return call([&] {
        if (pointer != nullptr) wait_before_freeing();
        free_one_of(pointer, {Origin::device, Origin::managed});
    });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return call([&] {
        if (usable_stream(stream).capture) refuse("Freeing memory within a captured graph");
        free_one_of(pointer, {Origin::device, Origin::managed});
    });
}

cudaError_t cudaFreeHost(void* pointer) {
    return call([&] {
        if (pointer != nullptr) wait_before_freeing();
        free_one_of(pointer, {Origin::pinned});
    });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
    return call([&] {
        require(size != 0 && is_mapped(address_of(pointer), size));
        require(!memory().overlaps_a_block(address_of(pointer), size), cudaErrorHostMemoryAlreadyRegistered);
        memory().register_host_memory(address_of(pointer), size, flags);
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return call([&] {
        require(pointer != nullptr);
        free_one_of(pointer, {Origin::registered}, cudaErrorHostMemoryNotRegistered);
    });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
    return call([&] {
        require(flags == 0);
        host_visible_block(host_pointer, Place::Kind::pinned);
        given(device_pointer) = host_pointer;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host_pointer) {
    return call(
        [&] { given(flags) = host_visible_block(host_pointer, Place::Kind::pinned).flags | cudaHostAllocMapped; });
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
        if (allocation == nullptr || allocation->freed ||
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

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location, unsigned /*flags*/,
                                 cudaStream_t stream) {
    return call([&] {
        usable_stream(stream);
        require_managed(pointer, size, location);
        note_transfer({0, address_of(pointer), size, location.type == cudaMemLocationTypeDevice});
    });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise /*advice*/, cudaMemLocation /*location*/) {
    return call([&] { require_managed(pointer, size); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned /*flags*/) {
    return call([&] {
        usable_stream(stream);
        require_managed(pointer, size);
    });
}
}

}  // namespace warpchalk::runtime
