// Moving managed memory, and advice on it. There is one copy of it, so a move only takes time.
#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

const Block& managed_block(const void* pointer, u64 size) {
    const Block* block = memory().block_holding(address_of(pointer));
    require(block != nullptr && memory().locate(block->address).kind == Place::Kind::managed);
    require(size <= block->address + block->size - address_of(pointer));
    return *block;
}

bool has_known_type(cudaMemLocation location) {
    return location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent;
}

// There is one device, and the host has one node.
bool has_known_id(cudaMemLocation location) {
    return location.id == 0 || location.type == cudaMemLocationTypeHost ||
           location.type == cudaMemLocationTypeHostNumaCurrent;
}

bool takes_advice(cudaMemoryAdvise advice, cudaMemLocation location) {
    switch (advice) {
        case cudaMemAdviseSetReadMostly:
        case cudaMemAdviseUnsetReadMostly:
        case cudaMemAdviseUnsetPreferredLocation:
            return true;
        case cudaMemAdviseSetPreferredLocation:
            return has_known_id(location);
        case cudaMemAdviseSetAccessedBy:
        case cudaMemAdviseUnsetAccessedBy:
            return has_known_id(location) && location.type <= cudaMemLocationTypeHost;
    }
    return false;
}

}  // namespace

extern "C" {

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
    return call([&] {
        const bool to_device = location.type == cudaMemLocationTypeDevice;
        const StreamId id = uncaptured_stream(stream).id;
        require(pointer != nullptr && size != 0 && flags == 0 && has_known_type(location));
        require(has_known_id(location), to_device ? cudaErrorInvalidDevice : cudaErrorInvalidValue);
        managed_block(pointer, size);
        note_transfer({0, address_of(pointer), size, to_device});
        issue(host::Migrate{address_of(pointer), size, to_device}, id);
    });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location) {
    return call([&] {
        forbid_during_capture();
        require(size != 0 && has_known_type(location) && takes_advice(advice, location));
        managed_block(pointer, size);
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned flags) {
    return call([&] {
        uncaptured_stream(stream);
        // The legacy stream is accepted under its own name only.
        const bool single = flags == cudaMemAttachSingle && (stream != nullptr || !names_legacy_stream(stream));
        require(single || flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
        const Block& block = managed_block(pointer, size);
        require(block.address == address_of(pointer) && (size == 0 || size == block.size));
        submit(EmptyWork{}, stream);
    });
}
}

}  // namespace warpchalk::runtime
