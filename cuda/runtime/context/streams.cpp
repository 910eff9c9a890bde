#include "cuda/runtime/context/streams.hpp"

#include <algorithm>
#include <set>

#include "cuda/runtime/context/graph.hpp"
#include "cuda/runtime/context/handles.hpp"

// Set by the `_ptsz` and `_ptds` entry points, which a program built with `--default-stream per-thread` calls.
extern "C" {
bool warpchalk_per_thread_streams = false;
}

namespace warpchalk::runtime {
namespace {

std::vector<std::shared_ptr<Capture>>& open_captures() {
    static std::vector<std::shared_ptr<Capture>> captures;
    return captures;
}

CUstream_st& legacy_stream() {
    static CUstream_st stream{.id = 1};
    return stream;
}

// Whether all that the other streams captured comes before the end of the first.
bool is_joined(const Capture& capture) {
    std::vector<cudaGraphNode_t> to_visit = capture.streams.front()->frontier;
    std::set<cudaGraphNode_t> reached;
    while (!to_visit.empty()) {
        CUgraphNode_st* node = to_visit.back();
        to_visit.pop_back();
        if (reached.insert(node).second)
            to_visit.insert(to_visit.end(), node->dependencies.begin(), node->dependencies.end());
    }
    return std::ranges::all_of(capture.streams, [&](const CUstream_st* stream) {
        return std::ranges::all_of(stream->frontier, [&](cudaGraphNode_t node) { return reached.contains(node); });
    });
}

}  // namespace

cudaStream_t create_stream(unsigned flags, int priority) {
    static u64 last_id = legacy_stream().id;
    require(flags <= cudaStreamNonBlocking);
    return handles<CUstream_st>().add({flags, std::clamp(priority, greatest_stream_priority, 0), ++last_id});
}

bool is_stream(cudaStream_t handle) {
    return handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread ||
           handles<CUstream_st>().has(handle);
}

CUstream_st& stream_at(cudaStream_t handle) {
    if (handle == nullptr) handle = warpchalk_per_thread_streams ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return legacy_stream();
    if (handle != cudaStreamPerThread) return handles<CUstream_st>().at(handle);
    thread_local cudaStream_t own = nullptr;
    if (!handles<CUstream_st>().has(own)) own = create_stream(cudaStreamDefault, 0);
    return *own;
}

void destroy_streams_and_events() {
    open_captures().clear();
    handles<CUstream_st>().clear();
    handles<CUevent_st>().clear();
}

void spoil_capture(Capture& capture, cudaError_t error) {
    capture.invalidated = true;
    throw Failure{error};
}

CUstream_st& usable_stream(cudaStream_t handle) {
    CUstream_st& stream = stream_at(handle);
    require(!stream.capture || !stream.capture->invalidated, cudaErrorStreamCaptureInvalidated);
    if (&stream != &legacy_stream()) return stream;
    // The legacy stream would have to wait for work that is never done.
    for (const std::shared_ptr<Capture>& capture : open_captures()) {
        const auto blocks = [](const CUstream_st* each) { return each->flags != cudaStreamNonBlocking; };
        if (std::ranges::any_of(capture->streams, blocks)) spoil_capture(*capture, cudaErrorStreamCaptureImplicit);
    }
    return stream;
}

void submit(Work work, cudaStream_t handle) {
    CUstream_st& stream = usable_stream(handle);
    if (stream.capture) {
        stream.frontier = {stream.capture->graph->add(std::move(work), stream.frontier)};
    } else {
        perform(work);
    }
}

void wait_for_stream(cudaStream_t handle) {
    const CUstream_st& stream = usable_stream(handle);
    if (stream.capture) spoil_capture(*stream.capture, cudaErrorStreamCaptureUnsupported);
    wait_for_device();
}

void begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode, std::shared_ptr<CUgraph_st> graph) {
    static u64 last_id = 0;
    CUstream_st& stream = stream_at(handle);
    require(&stream != &legacy_stream(), cudaErrorStreamCaptureUnsupported);
    require(!stream.capture, cudaErrorIllegalState);
    stream.capture =
        std::make_shared<Capture>(Capture{std::move(graph), {&stream}, mode, std::this_thread::get_id(), ++last_id});
    open_captures().push_back(stream.capture);
}

std::shared_ptr<CUgraph_st> end_capture(cudaStream_t handle) {
    const CUstream_st& stream = stream_at(handle);
    const std::shared_ptr<Capture> capture = stream.capture;
    require(capture != nullptr, cudaErrorIllegalState);
    require(capture->streams.front() == &stream, cudaErrorStreamCaptureUnmatched);
    require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
            cudaErrorStreamCaptureWrongThread);
    const bool joined = is_joined(*capture);
    for (CUstream_st* each : capture->streams) {
        each->capture.reset();
        each->frontier.clear();
    }
    std::erase(open_captures(), capture);
    require(!capture->invalidated, cudaErrorStreamCaptureInvalidated);
    require(joined, cudaErrorStreamCaptureUnjoined);
    return capture->graph;
}

cudaStreamCaptureMode& threads_capture_mode() {
    thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    return mode;
}

void forbid_during_capture(bool whatever_the_mode) {
    const cudaStreamCaptureMode own_mode = threads_capture_mode();
    for (const std::shared_ptr<Capture>& capture : open_captures()) {
        const bool strict = capture->mode != cudaStreamCaptureModeRelaxed && own_mode != cudaStreamCaptureModeRelaxed;
        const bool global = capture->mode == cudaStreamCaptureModeGlobal && own_mode == cudaStreamCaptureModeGlobal;
        if (whatever_the_mode || global || (strict && capture->thread == std::this_thread::get_id())) {
            spoil_capture(*capture, cudaErrorStreamCaptureUnsupported);
        }
    }
}

}  // namespace warpchalk::runtime
