// Each piece of a stream's work, as the events that the simulation takes.
#include <cstring>

#include "cuda/runtime/host/array_keeper.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/work/issue.hpp"

namespace warpchalk::runtime {
namespace {

// Rows that follow one another without a gap are taken as one.
template <typename Visit>
void for_each_run(const Rows& to, const Rows& from, Extent extent, Visit visit) {
    if (to.pitch == extent.width && from.pitch == extent.width)
        extent = {extent.width * extent.height, 1, extent.depth};
    HostCallSite site = current_site();
    for (u64 slice = 0; slice < extent.depth; ++slice) {
        for (u64 row = 0; row < extent.height; ++row) {
            const auto start = [&](const Rows& rows) {
                return rows.address + slice * rows.slice_pitch + row * rows.pitch;
            };
            visit(start(to), start(from), extent.width, site);
            site.continues = true;
        }
    }
}

bool is_simulated(Address address) {
    const Place::Kind kind = memory().locate(address).kind;
    return kind == Place::Kind::device || kind == Place::Kind::managed;
}

// 0 for ordinary memory, which a copy is done with by the time that its call returns.
Address if_pinned(Address address) {
    return memory().block_holding(address) != nullptr ? address : 0;
}

// The host's pages may be protected.
std::byte* reachable(Address address) {
    return static_cast<std::byte*>(pointer_to(session().watch().reach(address)));
}

void copy_within_host(Address to, Address from, u64 size) {
    if (if_pinned(from) != 0) session().apply(host::Access{from, size}, current_site());
    if (if_pinned(to) != 0) session().apply(host::Access{to, size, true}, current_site());
    session().watch().note({to, size, true});
    const auto began = std::chrono::steady_clock::now();
    std::memmove(reachable(to), reachable(from), size);
    // The driver does this with the host's processor too.
    pass_time_until(threads_time() + std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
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
    for_each_run(copy.to, copy.from, copy.extent, [&](Address to, Address from, u64 size, const HostCallSite& site) {
        if (to_device && from_device) {
            session().apply(host::CopyWithin{to, from, size}, site);
        } else if (to_device) {
            const std::span bytes{reachable(from), size};
            session().apply(host::CopyIn{.to = to, .bytes = {bytes}, .from = if_pinned(from)}, site);
        } else if (from_device) {
            session().apply(host::CopyOut{from, size, if_pinned(to)}, site);
            session().simulation().read(from, {reachable(to), size});
            session().hand_over({reachable(to), size});
        } else {
            copy_within_host(to, from, size);
        }
    });
    if (ArrayKeeper* keeper = session().array_keeper(); keeper != nullptr && to_device != from_device) {
        if (to_device) return keeper->note_input(copy.from.address, copy.from.span(copy.extent));
        const Allocation* whole = memory().locate(copy.from.address).allocation;
        keeper->note_result(copy.to.address, copy.from.address, session().events_recorded() - 1,
                            {copy.extent.width * copy.extent.height * copy.extent.depth, whole->size});
    }
}

void perform_one(const FillWork& fill) {
    if (fill.extent.empty()) return;
    check_fill(fill);
    for_each_run(fill.to, fill.to, fill.extent, [&](Address to, Address /*same*/, u64 size, const HostCallSite& site) {
        if (fill.value_bytes == 1) {
            session().apply(host::Fill{to, size, static_cast<u8>(fill.value)}, site);
            return;
        }
        std::vector<std::byte> pattern(size);
        for (u64 at = 0; at < size; at += fill.value_bytes) std::memcpy(&pattern[at], &fill.value, fill.value_bytes);
        session().apply(host::CopyIn{.to = to, .bytes = {pattern}}, site);
    });
}

void perform_one(const KernelWork& work) {
    host::LaunchKernel launch = work.launch;
    const std::optional<u32> program = modules().find_kernel(work.function)->module->program;
    require(program.has_value(), cudaErrorInvalidDeviceFunction);
    launch.program = *program;
    context().settings.launched.insert(work.function);
    launch.heap_bytes = context().settings.limits[cudaLimitMallocHeapSize];
    launch.stack_bytes = context().settings.limits[cudaLimitStackSize];
    launch.pending_children = context().settings.limits[cudaLimitDevRuntimePendingLaunchCount];
    launch.opted_in_children = opted_in_kernels_beside(work.function);
    launch.may_wait = true;
    const u32 number = session().simulation().launches_begun();
    note_outcome(session().apply(std::move(launch), current_site()));
    if (session().simulation().waiting(number) == nullptr) return;
    if (!context().lent.empty()) refuse("A kernel that spins while its process shares memory with another");
    context().backlog.hold(current_stream(), number);
}

void perform_one(const HostWork& work) {
    run_host_function(work.function, work.data);
}

void perform_one(const LibraryWork& work) {
    work.perform();
}

// Even this stands between the legacy stream and the blocking ones.
void perform_one(const EmptyWork& /*work*/) {
    session().apply(host::Wait{host::Awaited::stream, current_stream()}, current_site());
}

void perform_one(const AllocateWork& work) {
    memory().allocate_as_planned(work.address, work.size, work.name);
}

void perform_one(const FreeWork& work) {
    // It may have been freed again while this waited for its turn.
    if (memory().block_holding(work.address) != nullptr) memory().release(work.address);
}

// A call is done with a source in ordinary memory when it returns, so a copy that is held up keeps the bytes.
std::shared_ptr<std::vector<std::byte>> stage_source(CopyWork& copy) {
    if (copy.extent.empty() || memory().locate(copy.from.address).kind != Place::Kind::pageable) return nullptr;
    check_copy(copy);
    const std::byte* source = reachable(copy.from.address);
    auto staged = std::make_shared<std::vector<std::byte>>(source, source + copy.from.span(copy.extent));
    copy.from.address = address_of(staged->data());
    return staged;
}

template <typename Piece>
constexpr bool uses_memory = std::is_same_v<Piece, KernelWork> || std::is_same_v<Piece, CopyWork> ||
                             std::is_same_v<Piece, FillWork> || std::is_same_v<Piece, LibraryWork>;

template <typename Piece>
void start(Piece piece, StreamId stream) {
    std::shared_ptr<std::vector<std::byte>> staged;
    if constexpr (std::is_same_v<Piece, CopyWork>)
        if (context().backlog.holds_up({stream})) staged = stage_source(piece);
    in_turn({stream}, [piece = std::move(piece), staged] {
        if (context().fault.happened() && !std::is_same_v<Piece, FreeWork>) return;
        if constexpr (uses_memory<Piece>) {
            context().lent.in_turn([&] { perform_one(piece); });
        } else {
            perform_one(piece);
        }
    });
}

// Each of its nodes takes its own turn.
void start(const ChildGraphWork& work, StreamId stream) {
    run_graph(*work.graph, stream);
}

void start(const ConditionalWork& work, StreamId stream) {
    run_conditional(work, stream);
}

void start(const RecordWork& work, StreamId stream) {
    CUevent_st& event = context().events.at(work.event);
    // What is held up means the place that the event marked before.
    if (context().backlog.mentions_event(event.id)) {
        event.id = ++context().last_event_id;
        issue(host::CreateEvent{event.id, event.name}, no_stream);
    }
    event.time = std::chrono::steady_clock::now();
    event.capture.reset();
    event.recorded_at = current_site().where();
    in_turn({.stream = stream, .records = event.id}, [handle = work.event, id = event.id] {
        if (context().events.has(handle) && handle->id == id) handle->time = std::chrono::steady_clock::now();
        session().apply(host::RecordEvent{id}, current_site());
    });
}

void start(const WaitWork& work, StreamId stream) {
    if (context().events.has(work.event)) issue(host::Wait{host::Awaited::event, work.event->id}, stream);
}

bool moves_nothing(const Work& work) {
    const auto* copy = std::get_if<CopyWork>(&work);
    const auto* fill = std::get_if<FillWork>(&work);
    return (copy != nullptr && copy->extent.empty()) || (fill != nullptr && fill->extent.empty());
}

// Where a memset goes is checked only when the graph is instantiated.
void check_for_capture(const Work& work) {
    if (const auto* copy = std::get_if<CopyWork>(&work)) check_copy_ahead(*copy);
    const auto* fill = std::get_if<FillWork>(&work);
    if (fill != nullptr && !fill->extent.is_one_row() && fill->to.pitch < fill->extent.width) check_fill(*fill);
}

}  // namespace

void run_host_function(void (*function)(void*), void* data) {
    const StreamId stream = current_stream();
    perform_one(EmptyWork{});
    session().flush_kernel_output();
    // It may tell other threads that the stream has come this far, and they may act on that before it returns.
    const auto tell_host = [&] {
        if (session().lines().abilities().signals) issue(host::Wait{host::Awaited::stream, stream}, no_stream);
    };
    tell_host();
    call_back(function, data);
    tell_host();
}

void issue(host::Action action, StreamId stream) {
    Turn turn{stream};
    if (const auto* wait = std::get_if<host::Wait>(&action); wait != nullptr && stream != no_stream)
        turn.awaits = *wait;
    if (const auto* record = std::get_if<host::RecordEvent>(&action)) turn.records = record->event;
    in_turn(turn, [action = std::move(action)] { session().apply(action, current_site()); });
}

void perform(Work work, StreamId stream) {
    if (context().fault.happened() && !std::holds_alternative<FreeWork>(work)) return;
    std::visit([&](auto& piece) { start(std::move(piece), stream); }, work);
}

void submit(Work work, cudaStream_t handle) {
    if (moves_nothing(work) && is_stream(handle)) return;
    CUstream_st& stream = usable_stream(handle);
    if (stream.capture) {
        check_for_capture(work);
        stream.frontier = {stream.capture->graph->add(std::move(work), stream.frontier)};
    } else {
        perform(std::move(work), stream.id);
    }
}

}  // namespace warpchalk::runtime
