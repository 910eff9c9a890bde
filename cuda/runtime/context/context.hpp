// All the state of the runtime, but for what CUDA keeps for each host thread.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "cuda/runtime/context/arrays.hpp"
#include "cuda/runtime/context/backlog.hpp"
#include "cuda/runtime/context/device_facts.hpp"
#include "cuda/runtime/context/graph.hpp"
#include "cuda/runtime/context/handles.hpp"
#include "cuda/runtime/context/lent_memory.hpp"
#include "cuda/runtime/context/memory.hpp"
#include "cuda/runtime/context/modules.hpp"
#include "cuda/runtime/context/pending_pages.hpp"
#include "cuda/runtime/context/streams.hpp"
#include "cuda/runtime/context/waits.hpp"
#include "cuda/runtime/host/issuer.hpp"

namespace warpchalk::runtime {

// A kernel's fault stays hidden until the host waits for the device. From then on it fails every call.
struct DeviceFault {
    cudaError_t error = cudaSuccess;
    bool noticed = false;

    bool happened() const { return error != cudaSuccess; }
};

// Whoever uses it holds the session's lock. It is never destroyed, since CUDA calls come from destructors too.
struct Context {
    Session session;
    const DeviceFacts facts = gather_device_facts(session.machine());
    DeviceSettings settings;
    DeviceFault fault;
    Modules modules;

    Backlog backlog;
    PendingPages pending_pages;

    Memory memory;
    LentMemory lent;
    Handles<CUmemPoolHandle_st> pools{cudaErrorInvalidValue};
    CUmemPoolHandle_st* const default_pool = pools.add({});
    cudaMemPool_t current_pool = default_pool;
    Handles<cudaArray> arrays{cudaErrorInvalidResourceHandle};
    Handles<cudaMipmappedArray> mipmaps{cudaErrorInvalidResourceHandle};
    std::map<cudaTextureObject_t, TextureRequest> textures;
    std::map<cudaSurfaceObject_t, cudaResourceDesc> surfaces;

    CUstream_st legacy_stream{.id = legacy_stream_id};
    StreamId last_stream_id = legacy_stream_id;
    u32 last_event_id = 0;
    u64 work_issued = 0;
    std::optional<LastWait> last_device_wait;
    Handles<CUstream_st> streams{cudaErrorInvalidResourceHandle};
    Handles<CUevent_st> events{cudaErrorInvalidResourceHandle};
    std::vector<std::shared_ptr<Capture>> captures;  // Those that have not ended.
    u64 last_capture_id = 0;

    Handles<CUgraphNode_st> nodes{cudaErrorInvalidValue};
    Handles<CUgraph_st> graphs{cudaErrorInvalidValue};  // That the program may name: its own, and those of child nodes.
    Handles<CUgraphExec_st> executables{cudaErrorInvalidValue};

    void reset() {
        session.flush_kernel_output();
        if (work_issued != 0) session.apply(host::Wait{host::Awaited::device}, current_site());
        // On the H100, a process whose kernel has faulted gets no new context.
        if (fault.happened()) fault = {cudaErrorDevicesUnavailable, true};
        captures.clear();
        streams.clear();
        events.clear();
        arrays.clear();
        mipmaps.clear();
        memory.release_all();
        modules.unload_all();
        settings = {};
    }
};

inline Context& context() {
    static Context only;
    return only;
}

inline Session& session() {
    return context().session;
}
inline Memory& memory() {
    return context().memory;
}
inline Modules& modules() {
    return context().modules;
}
inline CUgraph_st& graph_at(cudaGraph_t handle) {
    return context().graphs.at(handle);
}
inline CUgraphNode_st& node_at(cudaGraphNode_t handle) {
    return context().nodes.at(handle);
}

}  // namespace warpchalk::runtime
