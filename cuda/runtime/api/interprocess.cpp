// Memory and events that other processes open. Work is done when it is issued, so another's event has always happened.
#include <unistd.h>

#include <cstring>

#include "cuda/elf/elf_file.hpp"
#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

template <class Opaque, class Content>
Opaque packed_handle(const Content& content) {
    Opaque handle{};
    static_assert(sizeof content <= sizeof handle.reserved);
    std::memcpy(handle.reserved, &content, sizeof content);
    return handle;
}

template <class Content, class Opaque>
Content content_of(const Opaque& handle) {
    return stored_at<Content>({handle.reserved, sizeof handle.reserved}, 0);
}

}  // namespace

extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
    return call([&] {
        const Block* block = memory().block_holding(address_of(pointer));
        require(block != nullptr && block->origin == Origin::device && !block->pool_bytes);
        given(handle) = packed_handle<cudaIpcMemHandle_t>(context().lent.lend(block->address, block->size));
    });
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
    return call([&] {
        require(pointer != nullptr && flags == cudaIpcMemLazyEnablePeerAccess);
        *pointer = pointer_to(context().lent.open(content_of<LentMemory::Handle>(handle)));
    });
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
    return call([&] { context().lent.close(address_of(pointer)); });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
    return call([&] {
        require((context().events.at(event).flags & cudaEventInterprocess) != 0, cudaErrorInvalidResourceHandle);
        given(handle) = packed_handle<cudaIpcEventHandle_t>(getpid());
    });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
    return call([&] {
        const auto maker = content_of<pid_t>(handle);
        require(maker > 0, cudaErrorMapBufferObjectFailed);
        require(maker != getpid(), cudaErrorDeviceUninitialized);
        given(event) = create_event(cudaEventInterprocess | cudaEventDisableTiming);
    });
}
}

}  // namespace warpchalk::runtime
