// A program's calls, as the events that the runtime makes of them. Times are in microseconds.
#pragma once

#include <functional>

#include "sim/timeline/pacing.hpp"

namespace warpchalk::testing {

class TimedProgram {
public:
    static constexpr Address pinned = 1;
    static constexpr Address pageable = 0;

    explicit TimedProgram(std::string_view machine = "h100")
        : pacing_(timeline::costs_of(machine_named(machine)), true) {
        launch(0);
        synchronize();
    }

    void note(host::Action action, StreamId stream = no_stream, std::string call = "call",
              timeline::MovedBytes moved = {}) {
        pacing_.note({std::move(action), std::move(call), {}, stream, thread, in_graph},
                     {.next_launch = launches_, .migrated = moved});
    }
    StreamId new_stream(StreamKind kind = StreamKind::blocking) {
        note(host::CreateStream{++streams_, kind});
        return streams_;
    }
    u32 launch(double microseconds, StreamId stream = legacy_stream_id, double share = 0.001,
               const timeline::BusTraffic& traffic = {}) {
        note(host::LaunchKernel{}, stream);
        family_ = launches_;
        return end_launch({}, microseconds, share, traffic);
    }
    u32 launch_child(u32 parent, double microseconds, ChildOrder order = {}) {
        static const Kernel kernel;
        return end_launch({.kernel = &kernel, .parent = parent, .order = std::move(order)}, microseconds, 0.001, {});
    }
    void copy_in(u64 bytes, Address from, StreamId stream = legacy_stream_id) {
        static const std::byte never_read{};
        note(host::CopyIn{.bytes = {{&never_read, static_cast<std::size_t>(bytes)}}, .from = from}, stream);
    }
    void copy_out(u64 bytes, Address to, StreamId stream = legacy_stream_id) {
        note(host::CopyOut{.size = bytes, .to = to}, stream);
    }
    void launch_graph(u32 kernels, StreamId stream = legacy_stream_id) {
        in_graph = true;
        for (u32 node = 0; node < kernels; ++node) launch(0, stream);
        in_graph = false;
        note(host::RecordEvent{++events_}, stream, "cudaGraphLaunch");
    }
    u32 record(StreamId stream = legacy_stream_id) {
        note(host::RecordEvent{++events_}, stream);
        return events_;
    }
    void wait_for(StreamId stream) { note(host::Wait{host::Awaited::stream, stream}); }
    void synchronize() { note(host::Wait{host::Awaited::device}, no_stream, "cudaDeviceSynchronize"); }

    double now() { return pacing_.streams().host(thread) * 1e6; }
    double time_of(u32 event) {
        timeline::StreamTimes& streams = pacing_.streams();
        return streams.engines().end_of(streams.awaited_by({host::Awaited::event, event})) * 1e6;
    }
    double on_host(const std::function<void()>& work) {
        const double start = now();
        work();
        return now() - start;
    }
    double between_events(const std::function<void()>& work, StreamId stream = legacy_stream_id) {
        const u32 start = record(stream);
        work();
        const u32 stop = record(stream);
        note(host::Wait{host::Awaited::event, stop});
        return time_of(stop) - time_of(start);
    }
    // The host has issued it all before the GPU gets to it.
    double queued(const std::function<void()>& work) {
        launch(100'000);
        return between_events(work);
    }
    Timeline timeline() const { return pacing_.timeline(); }

    u32 thread = 0;
    bool in_graph = false;

private:
    u32 end_launch(Launch launch, double microseconds, double share, const timeline::BusTraffic& traffic) {
        launch.index = launches_;
        const KernelEstimate estimate{.seconds = microseconds * 1e-6, .share_of_machine = share};
        pacing_.end_launch(launch, family_, &estimate, traffic);
        return launches_++;
    }

    timeline::Pacing pacing_;
    StreamId streams_ = legacy_stream_id;
    u32 events_ = 0;
    u32 launches_ = 0;
    u32 family_ = 0;
};

}  // namespace warpchalk::testing
