// The host's waits. Work is done by then, so a wait tells the simulation of it, and lets a kernel's fault be noticed.
#pragma once

#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {

void wait_for_device();
// Fails the call if the stream is being captured.
void wait_for_stream(cudaStream_t handle);
void wait_for_event(CUevent_st& event);

}  // namespace warpchalk::runtime
