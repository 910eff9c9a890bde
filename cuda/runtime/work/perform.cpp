
#include <cstring>

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {
namespace {

// Rows that follow one another without a gap are taken as one.
template <typename Visit>
void for_each_run(const Rows& to, const Rows& from, Extent extent, Visit visit) {
    if (to.pitch == extent.width && from.pitch == extent.width)
        extent = {extent.width * extent.height, 1, extent.depth};
    for (u64 slice = 0; slice < extent.depth; ++slice) {
        for (u64 row = 0; row < extent.height; ++row) {
            const auto start = [&](const Rows& rows) {
                return rows.address + slice * rows.slice_pitch + row * rows.pitch;
            };
            visit(start(to), start(from), extent.width);
        }
    }
}

bool is_simulated(Address address) {
    const Place::Kind kind = memory().locate(address).kind;
    return kind == Place::Kind::device || kind == Place::Kind::managed;
}

void perform_one(const CopyWork& copy) {
    if (copy.extent.empty()) return;
    check_copy(copy);
    const bool to_device = is_simulated(copy.to.address);
    const bool from_device = is_simulated(copy.from.address);
    if (to_device != from_device) {
        const Rows& host_side = to_device ? copy.from : copy.to;
        note_transfer(
            {host_side.address, (to_device ? copy.to : copy.from).address, host_side.span(copy.extent), to_device});
    }
    for_each_run(copy.to, copy.from, copy.extent, [&](Address to, Address from, u64 size) {
        if (to_device && from_device) {
            session().apply(host::CopyWithin{to, from, size}, current_site());
        } else if (to_device) {
            const std::span bytes{static_cast<const std::byte*>(pointer_to(from)), size};
            session().apply(host::CopyIn{.to = to, .bytes = {bytes}}, current_site());
        } else if (from_device) {
            session().apply(host::CopyOut{from, size}, current_site());
            session().simulation().read(from, {static_cast<std::byte*>(pointer_to(to)), size});
        } else {
            std::memmove(pointer_to(to), pointer_to(from), size);
        }
    });
}

void perform_one(const FillWork& fill) {
    if (fill.extent.empty()) return;
    check_fill(fill);
    for_each_run(fill.to, fill.to, fill.extent, [&](Address to, Address /*same*/, u64 size) {
        if (fill.value_bytes == 1) {
            session().apply(host::Fill{to, size, static_cast<u8>(fill.value)}, current_site());
            return;
        }
        std::vector<std::byte> pattern(size);
        for (u64 at = 0; at < size; at += fill.value_bytes) std::memcpy(&pattern[at], &fill.value, fill.value_bytes);
        session().apply(host::CopyIn{.to = to, .bytes = {pattern}}, current_site());
    });
}

void perform_one(const KernelWork& work) {
    host::LaunchKernel launch = work.launch;
    const std::optional<u32> program = modules().find_kernel(work.function)->module->program;
    require(program.has_value(), cudaErrorInvalidDeviceFunction);
    launch.program = *program;
    context().settings.launched.insert(work.function);
    launch.heap_bytes = context().settings.limits[cudaLimitMallocHeapSize];
    launch.pending_children = context().settings.limits[cudaLimitDevRuntimePendingLaunchCount];
    launch.opted_in_children = opted_in_kernels_beside(work.function);
    note_outcome(session().apply(std::move(launch), current_site()));
}

void perform_one(const HostWork& work) {
    session().flush_kernel_output();
    call_back(work.function, work.data);
}

void perform_one(const ChildGraphWork& work) {
    for (const CUgraphNode_st* node : work.graph->in_order()) {
        if (!node->enabled) continue;
        set_current_site(node->site);
        perform(node->work);
    }
}

void perform_one(const RecordWork& work) {
    CUevent_st& event = context().events.at(work.event);
    event.time = std::chrono::steady_clock::now();
    event.capture.reset();
}

// All that was issued before is done already.
void perform_one(const WaitWork& /*work*/) {}
void perform_one(const EmptyWork& /*work*/) {}

bool moves_nothing(const Work& work) {
    const auto* copy = std::get_if<CopyWork>(&work);
    const auto* fill = std::get_if<FillWork>(&work);
    return (copy != nullptr && copy->extent.empty()) || (fill != nullptr && fill->extent.empty());
}

// Where a memset goes is checked only when the graph is instantiated.
void check_for_capture(const Work& work) {
    if (const auto* copy = std::get_if<CopyWork>(&work)) check_copy(*copy);
    const auto* fill = std::get_if<FillWork>(&work);
    if (fill != nullptr && !fill->extent.is_one_row() && fill->to.pitch < fill->extent.width) check_fill(*fill);
}

}  // namespace

void perform(const Work& work) {
    if (!context().fault.happened()) std::visit([](const auto& each) { perform_one(each); }, work);
}

void submit(Work work, cudaStream_t handle) {
    if (moves_nothing(work) && is_stream(handle)) return;
    CUstream_st& stream = usable_stream(handle);
    if (stream.capture) {
        check_for_capture(work);
        stream.frontier = {stream.capture->graph->add(std::move(work), stream.frontier)};
    } else {
        perform(work);
    }
}

}  // namespace warpchalk::runtime
