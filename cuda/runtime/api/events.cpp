// Events. Their times are this computer's clock, since there is no timing model.
#include "cuda/runtime/api/entry.hpp"
#include "cuda/runtime/context/streams.hpp"

namespace warpchalk::runtime {
namespace {

void record_event(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags) {
    CUevent_st& event = handles<CUevent_st>().at(handle);
    const CUstream_st& stream = usable_stream(stream_handle);
    // Within a capture, an ordinary event only marks a place for another stream to start from.
    const bool is_marker = stream.capture && flags != cudaEventRecordExternal;
    event.capture = is_marker ? stream.capture : nullptr;
    event.frontier = stream.frontier;
    if (!is_marker) submit(RecordWork{handle}, stream_handle);
}

void wait_until_recorded(cudaEvent_t handle) {
    if (const auto capture = handles<CUevent_st>().at(handle).capture.lock())
        spoil_capture(*capture, cudaErrorCapturedEvent);
    wait_for_device();
}

std::chrono::steady_clock::time_point time_of_event(cudaEvent_t handle) {
    const CUevent_st& event = handles<CUevent_st>().at(handle);
    require(event.time && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
    return *event.time;
}

}  // namespace

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return call([&] { given(event) = handles<CUevent_st>().add({}); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return call([&] {
        require(flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
        given(event) = handles<CUevent_st>().add({flags});
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return call([&] { handles<CUevent_st>().remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return call([&] { record_event(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    return call([&] { record_event(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return call([&] { wait_until_recorded(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return call([&] { wait_until_recorded(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return call([&] {
        given(milliseconds) =
            std::chrono::duration<float, std::milli>(time_of_event(end) - time_of_event(start)).count();
        session().remark("The times between events are the simulator's own. They say nothing of a GPU's speed.");
    });
}
}

}  // namespace warpchalk::runtime
