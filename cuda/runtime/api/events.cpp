// Events. Their times are the model's, or with `--clock real` this computer's.
#include "cuda/runtime/api/entry.hpp"

namespace warpchalk::runtime {
namespace {

void record_event(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
    require(flags <= cudaEventRecordExternal);
    CUevent_st& event = context().events.at(handle);
    const CUstream_st& stream = usable_stream(stream_handle);
    require(flags == cudaEventRecordDefault || stream.capture, cudaErrorIllegalState);
    if (stream.capture && flags == cudaEventRecordDefault) {
        // Within a capture, an ordinary event only marks a place for another stream to start from.
        event.capture = stream.capture;
        event.frontier = stream.frontier;
    } else {
        submit(RecordWork{handle}, stream_handle);
    }
}

// An event that marks a place in a capture never happens, even after the capture has ended.
void require_uncaptured(const CUevent_st& event) {
    if (event.capture) throw Failure{event.capture->is_active() ? cudaErrorCapturedEvent : cudaErrorInvalidValue};
}

void wait_until_recorded(cudaEvent_t handle, bool only_asks = false) {
    CUevent_st& event = context().events.at(handle);
    if (event.capture && event.capture->is_active()) invalidate_capture(*event.capture, cudaErrorCapturedEvent);
    require_uncaptured(event);
    forbid_during_capture();
    if (only_asks) require_ready({host::Awaited::event, event.id});
    wait_for_event(event);
}

std::chrono::steady_clock::time_point time_of_event(const CUevent_st& event) {
    require(event.time && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
    return *event.time;
}

}  // namespace

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return call([&] { given(event) = create_event(cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return call([&] {
        require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
        require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
        given(event) = create_event(flags);
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return call([&] { context().events.remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return call([&] { record_event(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return call([&] { record_event(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return call([&] { wait_until_recorded(event, true); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return call([&] { wait_until_recorded(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return call([&] {
        require(milliseconds != nullptr);
        CUevent_st& first = context().events.at(start);
        CUevent_st& last = context().events.at(end);
        require_uncaptured(first);
        require_uncaptured(last);
        for (const CUevent_st* event : {&first, &last}) require_ready({host::Awaited::event, event->id});
        const std::chrono::duration<double> real = time_of_event(last) - time_of_event(first);
        *milliseconds = static_cast<float>(1e3 * session().time().between(first.id, last.id).value_or(real.count()));
        check_event_has_happened(real.count() < 0 ? first : last);
    });
}
}

}  // namespace warpchalk::runtime
