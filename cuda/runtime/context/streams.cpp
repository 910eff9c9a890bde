#include "cuda/runtime/context/streams.hpp"

#include <algorithm>
#include <set>

#include "cuda/runtime/context/context.hpp"

// Set by the `_ptsz` and `_ptds` entry points, which a program built with `--default-stream per-thread` calls.
extern "C" {
bool warpchalk_per_thread_streams = false;
}

namespace warpchalk::runtime {
namespace {

// Whether all that the other streams captured comes before the end of the first.
bool is_joined(const Capture& capture) {
    std::vector<cudaGraphNode_t> to_visit = capture.streams.front()->frontier;
    std::set<cudaGraphNode_t> reached;
    while (!to_visit.empty()) {
        CUgraphNode_st* node = to_visit.back();
        to_visit.pop_back();
        if (reached.insert(node).second && context().nodes.has(node))
            to_visit.insert(to_visit.end(), node->dependencies.begin(), node->dependencies.end());
    }
    const auto are_reached = [&](const std::vector<cudaGraphNode_t>& nodes) {
        return std::ranges::all_of(nodes, [&](cudaGraphNode_t node) { return reached.contains(node); });
    };
    return are_reached(capture.loose_ends) && std::ranges::all_of(capture.streams, are_reached, &CUstream_st::frontier);
}

// Gives its graph.
std::shared_ptr<CUgraph_st> close_capture(const std::shared_ptr<Capture>& capture) {
    for (CUstream_st* each : std::exchange(capture->streams, {})) {
        each->capture.reset();
        each->frontier.clear();
    }
    std::erase(context().captures, capture);
    return std::move(capture->graph);
}

template <typename Test>
void invalidate_captures_if(Test is_in_the_way, cudaError_t error) {
    bool any = false;
    for (const std::shared_ptr<Capture>& capture : context().captures)
        if (is_in_the_way(capture)) any = capture->invalidated = true;
    require(!any, error);
}

bool has_blocking_stream(const std::shared_ptr<Capture>& capture) {
    return std::ranges::any_of(capture->streams,
                               [](const CUstream_st* each) { return each->flags != cudaStreamNonBlocking; });
}

}  // namespace

StreamId announce_stream(StreamKind kind, std::string name) {
    const StreamId id = ++context().last_stream_id;
    context().backlog.add_stream(id, kind);
    session().apply(host::CreateStream{id, kind, std::move(name)}, current_site());
    return id;
}

cudaStream_t create_stream(unsigned flags, int priority) {
    require(flags <= cudaStreamNonBlocking);
    const StreamId id =
        announce_stream(flags == cudaStreamNonBlocking ? StreamKind::non_blocking : StreamKind::blocking,
                        session().sources().handle_name("cudaStreamCreate", current_site().callers));
    return context().streams.add({flags, std::clamp(priority, greatest_stream_priority, 0), id});
}

cudaEvent_t create_event(unsigned flags) {
    const host::CreateEvent made{++context().last_event_id,
                                 session().sources().handle_name("cudaEventCreate", current_site().callers)};
    session().apply(made, current_site());
    return context().events.add({flags, made.event, made.name});
}

bool is_stream(cudaStream_t handle) {
    return handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread ||
           context().streams.has(handle);
}

CUstream_st& stream_at(cudaStream_t handle) {
    if (handle == nullptr) handle = warpchalk_per_thread_streams ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return context().legacy_stream;
    if (handle != cudaStreamPerThread) return context().streams.at(handle);
    thread_local cudaStream_t own = nullptr;
    if (!context().streams.has(own)) own = context().streams.add({.id = announce_stream(StreamKind::per_thread)});
    return *own;
}

void destroy_stream(cudaStream_t handle) {
    const CUstream_st& stream = context().streams.at(handle);
    if (const std::shared_ptr<Capture> capture = stream.capture) {
        if (capture->streams.front() == handle) {
            close_capture(capture);
        } else {
            capture->loose_ends.insert(capture->loose_ends.end(), stream.frontier.begin(), stream.frontier.end());
            std::erase(capture->streams, handle);
        }
    }
    context().streams.remove(handle);
}

void invalidate_capture(Capture& capture, cudaError_t error) {
    capture.invalidated = true;
    throw Failure{error};
}

bool would_wait_for_capture(cudaStream_t handle) {
    return &stream_at(handle) == &context().legacy_stream &&
           std::ranges::any_of(context().captures, has_blocking_stream);
}

CUstream_st& unblocked_stream(cudaStream_t handle) {
    if (would_wait_for_capture(handle)) invalidate_captures_if(has_blocking_stream, cudaErrorStreamCaptureImplicit);
    return stream_at(handle);
}

CUstream_st& usable_stream(cudaStream_t handle) {
    CUstream_st& stream = unblocked_stream(handle);
    require(!stream.capture || !stream.capture->invalidated, cudaErrorStreamCaptureInvalidated);
    return stream;
}

CUstream_st& uncaptured_stream(cudaStream_t handle) {
    CUstream_st& stream = unblocked_stream(handle);
    if (stream.capture) invalidate_capture(*stream.capture, cudaErrorStreamCaptureUnsupported);
    return stream;
}

CUstream_st& begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode, std::shared_ptr<CUgraph_st> graph) {
    require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed);
    CUstream_st& stream = unblocked_stream(handle);
    require(&stream != &context().legacy_stream, cudaErrorStreamCaptureUnsupported);
    require(!stream.capture, cudaErrorIllegalState);
    stream.capture = std::make_shared<Capture>(
        Capture{std::move(graph), {&stream}, mode, std::this_thread::get_id(), ++context().last_capture_id});
    context().captures.push_back(stream.capture);
    return stream;
}

std::shared_ptr<CUgraph_st> end_capture(cudaStream_t handle) {
    const CUstream_st& stream = unblocked_stream(handle);
    const std::shared_ptr<Capture> capture = stream.capture;
    require(capture != nullptr, cudaErrorIllegalState);
    if (capture->streams.front() != &stream) invalidate_capture(*capture, cudaErrorStreamCaptureUnmatched);
    const bool joined = is_joined(*capture);
    std::shared_ptr<CUgraph_st> graph = close_capture(capture);
    require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
            cudaErrorStreamCaptureWrongThread);
    require(!capture->invalidated, cudaErrorStreamCaptureInvalidated);
    require(joined, cudaErrorStreamCaptureUnjoined);
    return graph;
}

cudaStreamCaptureMode& threads_capture_mode() {
    thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    return mode;
}

void forbid_during_capture(bool whatever_the_mode) {
    const cudaStreamCaptureMode own_mode = threads_capture_mode();
    const auto forbids = [&](const std::shared_ptr<Capture>& capture) {
        const bool strict = capture->mode != cudaStreamCaptureModeRelaxed && own_mode != cudaStreamCaptureModeRelaxed;
        const bool global = capture->mode == cudaStreamCaptureModeGlobal && own_mode == cudaStreamCaptureModeGlobal;
        return whatever_the_mode || global || (strict && capture->thread == std::this_thread::get_id());
    };
    invalidate_captures_if(forbids, cudaErrorStreamCaptureUnsupported);
}

}  // namespace warpchalk::runtime
