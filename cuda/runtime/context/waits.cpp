#include "cuda/runtime/context/waits.hpp"

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {
namespace {

// A wait is told once until more work is issued, so that polling does not fill a recording.
void wait_for(host::Wait wait, std::optional<LastWait>& last) {
    context().backlog.wait_out(wait);
    const LastWait now{context().work_issued, current_thread(), current_stream()};
    if (std::exchange(last, now) != now) {
        session().apply(wait, current_site());
    } else {
        session().time().wait_again(wait);
    }
    session().flush_kernel_output();
    context().fault.noticed = context().fault.happened();
    require(!context().fault.noticed, context().fault.error);
}

}  // namespace

void require_ready(host::Wait wait) {
    Backlog& backlog = context().backlog;
    backlog.go_on();
    if (!backlog.holds_up({.awaits = wait})) return;
    backlog.note_asking();
    throw Failure{cudaErrorNotReady};
}

void wait_for_device() {
    wait_for({host::Awaited::device}, context().last_device_wait);
}

void wait_for_stream(cudaStream_t handle) {
    CUstream_st& stream = uncaptured_stream(handle);
    wait_for({host::Awaited::stream, stream.id}, stream.last_wait);
}

void wait_for_event(CUevent_st& event) {
    wait_for({host::Awaited::event, event.id}, event.last_wait);
}

}  // namespace warpchalk::runtime
