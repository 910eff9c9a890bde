// What every entry point of the runtime does: take the lock, see to the context, and keep the last error.
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/runtime/host/host_memory.hpp"
#include "cuda/runtime/host/session.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::runtime {

// Thrown within a call, to return this from it.
struct Failure {
    cudaError_t error;
};

// What a library's call gives back in place of an error. It too is thrown, and leaves the last error as it is.
struct LibraryStatus {
    u32 code = 0;
    std::string name;
    std::string advice;
};

// The status with which a library passes on a failure of the runtime.
using StatusOfError = LibraryStatus (*)(cudaError_t);

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
    if (!condition) throw Failure{otherwise};
}

// What a pointer argument points to.
template <typename T>
T& given(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}

enum class Needs : u8 {
    nothing,
    device,
    context,  // The program's modules are loaded, and a kernel's fault fails the call.
};

// What is known of a call before it begins, and so also if it fails at once.
struct CallRequest {
    const char* name = nullptr;
    Needs needs = Needs::context;
    const CallStack* stack = nullptr;  // Where it was made, if not here.
    std::optional<HostTransfer> transfer;
};

cudaError_t run_call(const CallRequest& request, void (*run)(void*), void* body);

// Gives 0, or the code of the status. The name loses the "_v2" that a header's macro has given it.
u32 library_call(Needs needs, StatusOfError status_of, FunctionRef<void()> body,
                 const char* name = __builtin_FUNCTION());

inline u32 library_call(StatusOfError status_of, FunctionRef<void()> body, const char* name = __builtin_FUNCTION()) {
    return library_call(Needs::context, status_of, body, name);
}

template <typename Body>
cudaError_t call(const CallRequest& request, Body body) {
    return run_call(request, [](void* erased) { (*static_cast<Body*>(erased))(); }, &body);
}

template <typename Body>
cudaError_t call(Needs needs, Body body, const char* name = __builtin_FUNCTION()) {
    return call(CallRequest{name, needs}, body);
}

template <typename Body>
cudaError_t call(Body body, const char* name = __builtin_FUNCTION()) {
    return call(Needs::context, body, name);
}

CallRequest copy_request(void* to, const void* from, u64 size, cudaMemcpyKind kind,
                         const char* name = __builtin_FUNCTION());
// For the recording: what this call moves between host and device.
void note_transfer(const HostTransfer& transfer);
// Records a call that hands back an earlier error, and returns that.
cudaError_t report_error(cudaError_t error, const char* name = __builtin_FUNCTION());

// The call that this thread is in. Its lines are looked up when first asked for.
const HostCallSite& current_site();
// For work that was issued elsewhere, such as a node of a graph. Holds until the next, or the end of the call.
void set_current_site(HostCallSite site);
// Null unless this thread is within a call, and so holds the session's lock.
const char* current_call_name();
// Runs the program's own code from within a call.
void call_back(void (*function)(void*), void* data);

// Lets other threads make calls meanwhile.
void without_lock(FunctionRef<void()> work);
// The runtime's own work, as if in a call that the program did not make. The backlog goes on afterwards.
void run_between_calls(FunctionRef<void()> work);

cudaError_t& last_error();

void note_outcome(Outcome outcome);

// Reports a mistake, and fails the call.
[[noreturn]] void fail_with(cudaError_t error, Finding finding);
// Ends the run: "<what> is not supported", with the call's line.
[[noreturn]] void refuse(std::string_view what);

}  // namespace warpchalk::runtime
