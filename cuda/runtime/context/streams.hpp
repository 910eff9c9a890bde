// Streams and events. Work is done as it is issued, or from the backlog, in an order that every stream and event
// allows. The simulation is told of them, and judges what other orders they allow.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "cuda/runtime/context/work.hpp"

namespace warpchalk::runtime {

// How much work had been issued, and who waited.
struct LastWait {
    u64 work_issued = 0;
    u32 thread = 0;
    StreamId stream = no_stream;
    bool operator==(const LastWait&) const = default;
};

struct Capture {
    std::shared_ptr<CUgraph_st> graph;  // Null once the capture has ended.
    std::vector<CUstream_st*> streams;  // The one on which it began comes first.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    std::thread::id thread;
    u64 id = 0;
    bool invalidated = false;
    std::vector<cudaGraphNode_t> loose_ends;  // The last nodes of streams that were destroyed.

    bool is_active() const { return graph && !invalidated; }
};

}  // namespace warpchalk::runtime

struct CUstream_st {
    unsigned flags = 0;
    int priority = 0;
    warpchalk::StreamId id = 0;
    std::optional<warpchalk::runtime::LastWait> last_wait;
    std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
    std::shared_ptr<warpchalk::runtime::Capture> capture;
    std::vector<cudaGraphNode_t> frontier;  // What the next captured node depends on.
};

struct CUevent_st {
    unsigned flags = 0;
    warpchalk::u32 id = 0;
    std::string name;
    warpchalk::SourceLine recorded_at;
    std::optional<warpchalk::runtime::LastWait> last_wait;
    std::optional<std::chrono::steady_clock::time_point> time;
    std::shared_ptr<warpchalk::runtime::Capture> capture;  // If it was last recorded within one, as a place in it.
    std::vector<cudaGraphNode_t> frontier;
};

namespace warpchalk::runtime {

inline constexpr int greatest_stream_priority = -5;

// Gives it a number, and tells the simulation.
StreamId announce_stream(StreamKind kind, std::string name = {});
cudaStream_t create_stream(unsigned flags, int priority);
cudaEvent_t create_event(unsigned flags);
bool is_stream(cudaStream_t handle);
CUstream_st& stream_at(cudaStream_t handle);
void destroy_stream(cudaStream_t handle);

// The legacy stream waits for every blocking stream, so it cannot be used while one of them is captured.
bool would_wait_for_capture(cudaStream_t handle);
// Each of these three asks for more than the one before. They fail the call, and invalidate the captures that are in
// the way.
CUstream_st& unblocked_stream(cudaStream_t handle);
CUstream_st& usable_stream(cudaStream_t handle);      // If it is captured, the capture is still valid.
CUstream_st& uncaptured_stream(cudaStream_t handle);  // For what cannot be captured.

CUstream_st& begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode, std::shared_ptr<CUgraph_st> graph);
std::shared_ptr<CUgraph_st> end_capture(cudaStream_t handle);
cudaStreamCaptureMode& threads_capture_mode();
// For a call such as cudaMalloc, which invalidates a capture whose mode forbids it; or every capture, if it waits.
void forbid_during_capture(bool whatever_the_mode = false);
[[noreturn]] void invalidate_capture(Capture& capture, cudaError_t error);

}  // namespace warpchalk::runtime
