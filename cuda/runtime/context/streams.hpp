// Streams and events. Work is done as it is issued, which is an order that every stream and event allows, so they
// matter only while a graph is being captured. Not modelled: overlap, and so races between streams.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "cuda/runtime/context/work.hpp"

namespace warpchalk::runtime {

struct Capture {
    std::shared_ptr<CUgraph_st> graph;
    std::vector<CUstream_st*> streams;  // The one on which it began comes first.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    std::thread::id thread;
    u64 id = 0;
    bool invalidated = false;
};

}  // namespace warpchalk::runtime

struct CUstream_st {
    unsigned flags = 0;
    int priority = 0;
    warpchalk::u64 id = 0;
    std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes;
    std::shared_ptr<warpchalk::runtime::Capture> capture;
    std::vector<cudaGraphNode_t> frontier;  // What the next captured node depends on.
};

struct CUevent_st {
    unsigned flags = 0;
    std::optional<std::chrono::steady_clock::time_point> time;
    std::weak_ptr<warpchalk::runtime::Capture> capture;
    std::vector<cudaGraphNode_t> frontier;
};

namespace warpchalk::runtime {

inline constexpr int greatest_stream_priority = -5;

cudaStream_t create_stream(unsigned flags, int priority);
bool is_stream(cudaStream_t handle);
CUstream_st& stream_at(cudaStream_t handle);
void destroy_streams_and_events();

// For work that cannot be captured, or need not be. Fails the call if the stream may not be used now.
CUstream_st& usable_stream(cudaStream_t handle);
void submit(Work work, cudaStream_t handle);
void wait_for_stream(cudaStream_t handle);

void begin_capture(cudaStream_t handle, cudaStreamCaptureMode mode, std::shared_ptr<CUgraph_st> graph);
std::shared_ptr<CUgraph_st> end_capture(cudaStream_t handle);
cudaStreamCaptureMode& threads_capture_mode();
// For a call such as cudaMalloc, which spoils a capture whose mode forbids it; or every capture, if it waits.
void forbid_during_capture(bool whatever_the_mode = false);
[[noreturn]] void spoil_capture(Capture& capture, cudaError_t error);

}  // namespace warpchalk::runtime
