// The host's mistakes, found and put into words. A `check_` function returns if all is well; the others report a
// finding and fail the call with the code that an H100 gives.
#pragma once

#include <optional>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/context/occupancy.hpp"

namespace warpchalk::runtime {

void check_launch(const Kernel& kernel, const KernelLimits& limits, const host::LaunchKernel& launch, u64 shared_bytes);
void check_launch_stream(cudaStream_t stream);
[[noreturn]] void refuse_unknown_kernel(const void* function);

void check_is_direction(cudaMemcpyKind kind);
void check_copy(const CopyWork& copy);
void check_fill(const FillWork& fill);
// For a graph's node. Memory that a graph allocates is not there yet, so work on it is checked only when it is done.
void check_copy_ahead(const CopyWork& copy);
void check_fill_ahead(const FillWork& fill);
[[noreturn]] void refuse_unknown_symbol(const void* symbol);
// `role` is "source" or "destination". An array at the other end has elements of `element` bytes.
void check_copied_box(std::string_view role, const cudaPitchedPtr& box, cudaPos position, const Extent& part,
                      u64 element);
void check_filled_box(const cudaPitchedPtr& box, const Extent& part);
void check_within_variable(std::string_view role, Address variable, u64 offset, u64 size);
// For a copy that has a symbol or an array at the device's end of `usual_kind`.
void check_direction_for(std::string_view what, cudaMemcpyKind kind, cudaMemcpyKind usual_kind,
                         cudaError_t error = cudaErrorInvalidMemcpyDirection);
[[noreturn]] void refuse_copy(const std::string& reason, std::string advice);
[[noreturn]] void refuse_copy_outside_array(Address array, const Extent& whole, cudaPos position, const Extent& part);

// Reports why a library cannot use this memory, if it cannot. The call succeeds all the same, as on a GPU, where a
// kernel then faults. `advice` is for one that leaves its allocation.
bool is_usable_operand(const host::Operand& operand, bool written, std::string_view advice);

// For cudaEventElapsedTime. It reports a mistake, but lets the call succeed, as it may on a GPU.
void check_event_has_happened(CUevent_st& event);

// For a pointer that is not the start of a live allocation which this call frees.
[[noreturn]] void refuse_free(Address address, cudaError_t error = cudaErrorInvalidValue);
void report_leaks();

// Why the host's code faulted at an address, if the device's memory has to do with it.
std::optional<Finding> explain_host_fault(Address address, bool was_write, const HostCallSite& site);

}  // namespace warpchalk::runtime
