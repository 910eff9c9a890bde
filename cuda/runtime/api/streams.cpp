// Streams, their callbacks, and capturing them.
#include "cuda/runtime/context/streams.hpp"

#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/graph.hpp"

namespace warpchalk::runtime {
namespace {

struct StreamCallback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    cudaError_t status;
    void* data;
};

cudaStreamCaptureStatus capture_status(const CUstream_st& stream) {
    if (!stream.capture) return cudaStreamCaptureStatusNone;
    return stream.capture->invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

void add_to_frontier(CUstream_st& stream, std::span<const cudaGraphNode_t> nodes) {
    for (cudaGraphNode_t node : nodes) {
        require(node_at(node).graph == stream.capture->graph.get());
        std::erase(stream.frontier, node);
        stream.frontier.push_back(node);
    }
}

// An event that was recorded during a capture draws the waiting stream into it.
void wait_for_event(CUstream_st& stream, const CUevent_st& event) {
    const std::shared_ptr<Capture> capture = event.capture.lock();
    if (!capture) return;
    if (stream.capture && stream.capture != capture) spoil_capture(*stream.capture, cudaErrorStreamCaptureMerge);
    if (&stream == &stream_at(cudaStreamLegacy)) spoil_capture(*capture, cudaErrorStreamCaptureImplicit);
    if (!stream.capture) capture->streams.push_back(&stream);
    stream.capture = capture;
    add_to_frontier(stream, event.frontier);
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
    return call([&] {
        const std::shared_ptr<Capture> capture = handles<CUstream_st>().at(stream).capture;
        if (capture && capture->streams.front() == stream) spoil_capture(*capture, cudaErrorStreamCaptureUnsupported);
        if (capture) std::erase(capture->streams, stream);
        handles<CUstream_st>().remove(stream);
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return call([&] {
        if (least != nullptr) *least = 0;
        if (greatest != nullptr) *greatest = greatest_stream_priority;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    return call([&] { given(priority) = stream_at(stream).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    return call([&] { given(flags) = stream_at(stream).flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
    return call([&] { given(id) = stream_at(stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
    return call([&] {
        stream_at(stream);
        given(device) = 0;
    });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue* value) {
    return call([&] { stream_at(stream).attributes[attribute] = given(value); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue* value) {
    return call([&] { given(value) = stream_at(stream).attributes[attribute]; });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    return call([&] { stream_at(to).attributes = stream_at(from).attributes; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return call([&] { wait_for_stream(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return call([&] { wait_for_stream(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    return call([&] { wait_for_event(usable_stream(stream), handles<CUevent_st>().at(event)); });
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
        if (const auto capture = usable_stream(stream).capture)
            spoil_capture(*capture, cudaErrorStreamCaptureUnsupported);
        session().flush_kernel_output();
        StreamCallback callback{function, stream, device_fault_code(), data};
        const auto run = [](void* erased) {
            const auto& it = *static_cast<StreamCallback*>(erased);
            it.function(it.stream, it.status, it.data);
        };
        call_back(run, &callback);
    });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return call([&] { begin_capture(stream, mode, std::make_shared<CUgraph_st>()); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return call([&] {
        given(graph) = nullptr;
        *graph = publish_graph(end_capture(stream));
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return call([&] { given(status) = capture_status(stream_at(stream)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** frontier,
                                     const cudaGraphEdgeData** edges, size_t* frontier_size) {
    return call([&] {
        const CUstream_st& stream = stream_at(handle);
        given(status) = capture_status(stream);
        if (*status != cudaStreamCaptureStatusActive) return;
        if (id != nullptr) *id = stream.capture->id;
        if (graph != nullptr) *graph = publish_graph(stream.capture->graph);
        if (frontier != nullptr) *frontier = stream.frontier.data();
        if (edges != nullptr) *edges = nullptr;
        if (frontier_size != nullptr) *frontier_size = stream.frontier.size();
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
    return call([&] {
        CUstream_st& stream = usable_stream(handle);
        require(stream.capture != nullptr, cudaErrorIllegalState);
        const std::vector<cudaGraphNode_t> added(nodes, nodes + count);
        if (flags == cudaStreamSetCaptureDependencies) stream.frontier.clear();
        add_to_frontier(stream, added);
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return call([&] { std::swap(given(mode), threads_capture_mode()); }, Needs::device);
}
}

}  // namespace warpchalk::runtime
