// Streams, their callbacks, and capturing them.

#include <algorithm>
#include <cstring>

#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

struct StreamCallback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    cudaError_t status;
    void* data;
};

// Asking invalidates no capture.
cudaStreamCaptureStatus capture_status(cudaStream_t handle) {
    require(!would_wait_for_capture(handle), cudaErrorStreamCaptureImplicit);
    const CUstream_st& stream = stream_at(handle);
    if (!stream.capture) return cudaStreamCaptureStatusNone;
    return stream.capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

void add_to_frontier(CUstream_st& stream, std::span<const cudaGraphNode_t> nodes) {
    for (cudaGraphNode_t node : nodes) {
        std::erase(stream.frontier, node);
        stream.frontier.push_back(node);
    }
}

// An event that was recorded during a capture draws the waiting stream into it.
void join_capture(CUstream_st& stream, const CUevent_st& event) {
    Capture& capture = *event.capture;
    if (stream.capture && stream.capture != event.capture) {
        capture.invalidated = true;
        invalidate_capture(*stream.capture, cudaErrorStreamCaptureMerge);
    }
    if (&stream == &context().legacy_stream) invalidate_capture(capture, cudaErrorStreamCaptureImplicit);
    if (!stream.capture) capture.streams.push_back(&stream);
    stream.capture = event.capture;
    add_to_frontier(stream, event.frontier);
}

void make_stream_wait(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags) {
    require(flags <= cudaEventWaitExternal);
    const CUevent_st& event = context().events.at(handle);
    CUstream_st& stream = usable_stream(stream_handle);
    require(flags == cudaEventWaitDefault || stream.capture, cudaErrorIllegalState);
    if (event.capture && !event.capture->is_active()) {
        if (stream.capture) stream.capture->invalidated = true;
        throw Failure{cudaErrorInvalidValue};
    }
    if (flags == cudaEventWaitExternal || (!event.capture && !stream.capture)) {
        submit(WaitWork{handle}, stream_handle);
    } else if (event.capture) {
        join_capture(stream, event);
    } else if (event.time) {
        invalidate_capture(*stream.capture, cudaErrorStreamCaptureIsolation);
    }
}

void synchronize_stream(cudaStream_t handle, bool only_asks = false) {
    const StreamId stream = uncaptured_stream(handle).id;
    forbid_during_capture();
    if (only_asks) require_ready({host::Awaited::stream, stream});
    wait_for_stream(handle);
}

cudaStreamAttrValue stream_attribute(const CUstream_st& stream, cudaStreamAttrID attribute) {
    if (const auto set = stream.attributes.find(attribute); set != stream.attributes.end()) return set->second;
    cudaStreamAttrValue value{};
    if (attribute == cudaStreamAttributePriority) {
        value.priority = stream.priority;
    } else if (attribute == cudaStreamAttributeSynchronizationPolicy) {
        std::memset(&value.syncPolicy, 0xff, sizeof value.syncPolicy);  // None of the named policies.
    } else if (attribute == cudaStreamAttributeMemSyncDomainMap) {
        value.memSyncDomainMap = {.default_ = 0, .remote = 1};
    } else {
        require(attribute == cudaStreamAttributeAccessPolicyWindow || attribute == cudaStreamAttributeMemSyncDomain);
    }
    return value;
}

void set_stream_attribute(CUstream_st& stream, cudaStreamAttrID attribute, const cudaStreamAttrValue& value) {
    stream_attribute(stream, attribute);
    if (attribute == cudaStreamAttributeSynchronizationPolicy)
        require(value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync);
    if (attribute == cudaStreamAttributeMemSyncDomain)
        require(static_cast<unsigned>(value.memSyncDomain) <= cudaLaunchMemSyncDomainRemote);
    if (attribute == cudaStreamAttributePriority) {
        stream.priority = std::clamp(value.priority, greatest_stream_priority, 0);
    } else {
        stream.attributes[attribute] = value;
    }
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return call([&] { given(stream) = create_stream(cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return call([&] { given(stream) = create_stream(flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    return call([&] { given(stream) = create_stream(flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return call([&] { destroy_stream(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return call([&] {
        if (least != nullptr) *least = 0;
        if (greatest != nullptr) *greatest = greatest_stream_priority;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return call([&] { given(priority) = unblocked_stream(stream).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return call([&] { given(flags) = uncaptured_stream(stream).flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return call([&] { given(id) = uncaptured_stream(stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return call([&] {
        uncaptured_stream(stream);
        given(device) = 0;
    });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
    return call([&] { set_stream_attribute(unblocked_stream(stream), attribute, given(value)); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value) {
    return call([&] { given(value) = stream_attribute(unblocked_stream(stream), attribute); });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    return call([&] {
        const CUstream_st& source = unblocked_stream(from);
        CUstream_st& target = unblocked_stream(to);
        target.attributes = source.attributes;
        target.priority = source.priority;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return call([&] { synchronize_stream(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return call([&] { synchronize_stream(stream, true); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return call([&] { make_stream_wait(stream, event, flags); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return call([&] {
        require(function != nullptr);
        submit(HostWork{function, data}, stream);
    });
}

// Unlike a host function, this runs after a fault too, and is told of it.
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned flags) {
    return call([&] {
        require(function != nullptr && flags == 0);
        in_turn({uncaptured_stream(stream).id}, [=] {
            StreamCallback callback{function, stream, context().fault.error, data};
            const auto run = [](void* erased) {
                const auto& it = *static_cast<StreamCallback*>(erased);
                it.function(it.stream, it.status, it.data);
            };
            run_host_function(run, &callback);
        });
    });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return call([&] { begin_capture(stream, mode, std::make_shared<CUgraph_st>()); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
    return call([&] {
        const std::vector<cudaGraphNode_t> frontier = nodes_of(graph_at(graph), after, count);
        add_to_frontier(begin_capture(stream, mode, graph->shared_from_this()), frontier);
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return call([&] {
        if (graph != nullptr) *graph = nullptr;
        const std::shared_ptr<CUgraph_st> captured = end_capture(stream);
        if (graph != nullptr) *graph = context().graphs.share(captured);
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return call([&] { given(status) = capture_status(stream); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** frontier,
                                     const cudaGraphEdgeData** edges, size_t* frontier_size) {
    return call([&] {
        const CUstream_st& stream = stream_at(handle);
        given(status) = capture_status(handle);
        if (*status != cudaStreamCaptureStatusActive) return;
        if (id != nullptr) *id = stream.capture->id;
        if (graph != nullptr) *graph = context().graphs.share(stream.capture->graph);
        if (frontier != nullptr) *frontier = stream.frontier.data();
        if (edges != nullptr) *edges = nullptr;
        if (frontier_size != nullptr) *frontier_size = stream.frontier.size();
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
    return call([&] {
        require(flags <= cudaStreamSetCaptureDependencies);
        CUstream_st& stream = usable_stream(handle);
        require(stream.capture != nullptr, cudaErrorIllegalState);
        const std::vector<cudaGraphNode_t> added = nodes_of(*stream.capture->graph, nodes, count);
        if (flags == cudaStreamSetCaptureDependencies) stream.frontier.clear();
        add_to_frontier(stream, added);
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return call(Needs::device, [&] { std::swap(given(mode), threads_capture_mode()); });
}
}

}  // namespace warpchalk::runtime
