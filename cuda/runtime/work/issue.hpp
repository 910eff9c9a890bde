// Work is checked when it is issued, and done at once unless it is captured or held up.
#pragma once

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {

// Each reports a mistake and fails the call if a GPU would refuse the work.
KernelWork kernel_work(const void* function, dim3 grid, dim3 block, void** arguments, u64 shared_bytes,
                       bool cooperative = false);
// Apart from the above, since a launch of a wrong shape also invalidates its stream's capture.
void check_shape(const KernelWork& work);
CopyWork linear_copy(void* to, const void* from, u64 size, cudaMemcpyKind kind);
CopyWork box_copy(const cudaMemcpy3DParms& parameters);
CopyWork batched_copy(const cudaMemcpy3DBatchOp& copy);
CopyWork copy_to_symbol(const void* symbol, const void* from, u64 size, u64 offset, cudaMemcpyKind kind);
CopyWork copy_from_symbol(void* to, const void* symbol, u64 size, u64 offset, cudaMemcpyKind kind);

// The part of an array that begins at a position; `x` and the extent's width are in bytes.
Rows rows_of_array(cudaArray_const_t handle, cudaPos position, const Extent& extent);

// Does it as that stream's work: at once, unless a kernel that spins holds it up.
template <typename Do>
void in_turn(const Turn& turn, Do work) {
    if (context().backlog.holds_up(turn)) return context().backlog.defer(turn, std::move(work));
    const InStream in_stream(turn.stream);
    ++context().work_issued;
    work();
}

void submit(Work work, cudaStream_t handle);
// With the host's waits. It is `blocking` if its call has no "Async".
void submit_copy(const CopyWork& copy, cudaStream_t stream, bool blocking);
// Nothing is done after a kernel has faulted.
void perform(Work work, StreamId stream);
void run_graph(CUgraph_st& graph, StreamId stream);
void run_conditional(const ConditionalWork& work, StreamId stream);
// A host function or a callback, in the stream that this thread is in.
void run_host_function(void (*function)(void*), void* data);
// Tells the simulation of one piece of a stream's work.
void issue(host::Action action, StreamId stream);

}  // namespace warpchalk::runtime
