// The host's waits. Each sees the backlog through, tells the simulation, and lets a kernel's fault be noticed.
#pragma once

#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {

// For a query: fails the call if the wait would not end at once.
void require_ready(host::Wait wait);
void wait_for_device();
// Fails the call if the stream is being captured.
void wait_for_stream(cudaStream_t handle);
void wait_for_event(CUevent_st& event);

}  // namespace warpchalk::runtime
