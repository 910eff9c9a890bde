// The CUDA runtime as device code sees it: dynamic parallelism. Children and copies run after the parent grid, in the
// order in which they were asked for, and tail launches last. That order suits any streams and events, which only
// tell what else could happen. Not modelled: queries of attributes, limits and occupancy; 2D and 3D copies.
#include <algorithm>

#include "sim/isa/families.hpp"
#include "sim/isa/heap.hpp"
#include "sim/isa/unseen_access.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

struct DeviceError {
    u32 code;
    std::string_view name;
    std::string_view text;
};

constexpr DeviceError no_error{0, "cudaSuccess", "no error"};
constexpr DeviceError invalid_value{1, "cudaErrorInvalidValue", "invalid argument"};
constexpr DeviceError out_of_memory{2, "cudaErrorMemoryAllocation", "out of memory"};
constexpr DeviceError invalid_configuration{9, "cudaErrorInvalidConfiguration", "invalid configuration argument"};
constexpr DeviceError invalid_direction{21, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"};
constexpr DeviceError too_many_pending{
    69, "cudaErrorLaunchPendingCountExceeded",
    "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount"};
constexpr DeviceError invalid_function{98, "cudaErrorInvalidDeviceFunction", "invalid device function"};

constexpr u64 per_thread_stream = 2;
constexpr u64 tail_stream = 3;
constexpr u64 fire_and_forget_stream = 4;
constexpr u64 first_created_handle = 0x100;
// Handles for the streams that have none of their own.
constexpr u64 blocks_streams = u64{1} << 61;
constexpr u64 threads_streams = u64{2} << 61;
constexpr u64 forgotten_streams = u64{3} << 61;

u32& last_error(const BuiltinCall& call) {
    std::vector<u32>& errors = call.execution.warp().runtime_errors;
    errors.resize(max_lanes);
    return errors[call.lane];
}

u64 fail_with(const BuiltinCall& call, const DeviceError& error) {
    return last_error(call) = error.code;
}

u64 peek_at_last_error(const BuiltinCall& call) {
    return last_error(call);
}

u64 get_last_error(const BuiltinCall& call) {
    return std::exchange(last_error(call), no_error.code);
}

template <std::string_view DeviceError::* wording>
u64 describe_error(const BuiltinCall& call) {
    std::string text;
    for (const DeviceError& error : {no_error, invalid_value, out_of_memory, invalid_configuration, invalid_direction,
                                     too_many_pending, invalid_function})
        if (error.code == call.argument(0)) text = error.*wording;
    if (text.empty()) call.execution.unsupported(call.op, "device code can name only the errors that it can meet here");
    GlobalMemory& memory = call.execution.memory();
    const Address address = memory.allocate({.size = text.size() + 1, .kind = AllocationKind::variable}).address;
    memory.write(address, std::as_bytes(std::span{text.c_str(), text.size() + 1}));
    return address;
}

ThreadId caller_of(const BuiltinCall& call) {
    return call.execution.view(call.op).thread(call.lane);
}

u64 stream_named(const BuiltinCall& call, u64 handle) {
    const ThreadId thread = caller_of(call);
    if (handle < per_thread_stream) return blocks_streams + thread.block;
    if (handle == per_thread_stream)
        return threads_streams + thread.block * call.execution.launch().block.count() + thread.thread;
    return handle == fire_and_forget_stream ? forgotten_streams + call.execution.effects().children.size() : handle;
}

void add_child(const BuiltinCall& call, ChildLaunch child, u64 handle) {
    GridEffects& effects = call.execution.effects();
    ChildOrder& order = child.launch.order;
    order = {static_cast<u32>(effects.children.size()), stream_named(call, handle), handle == tail_stream};
    if (!order.tail && handle != fire_and_forget_stream) {
        ChildClock& clock = effects.handles[order.stream];
        order.after = clock;
        clock[order.stream] = order.birth + 1;
    }
    effects.children.push_back(std::move(child));
}

// On an H100 the children of one thread finish as fast as it launches them, and those of many threads pile up.
u64 launches_pending(const BuiltinCall& call) {
    GridEffects& effects = call.execution.effects();
    if (effects.child_launches == 0) effects.lone_launcher = caller_of(call);
    if (effects.lone_launcher != caller_of(call)) effects.lone_launcher.reset();
    return effects.lone_launcher ? effects.tail_launches : effects.child_launches;
}

// It lies before the buffer that the caller fills with arguments.
struct alignas(64) LaunchHeader {
    Address function = 0;
    Dim3 grid;
    Dim3 block;
    u64 shared_bytes = 0;
    std::array<u64, 3> unused{};
};

const Kernel* kernel_at(const BuiltinCall& call, Address address) {
    const Program& program = *call.execution.kernel().program;
    const auto function = program.function_at(address);
    return function && function->function->is_kernel && function->function->has_body ? &program.kernel(*function)
                                                                                     : nullptr;
}

std::string child_problem(const Launch& parent, const Kernel& kernel, const LaunchHeader& header) {
    const Limits& limits = kernel.program->machine().limits;
    const u64 shared_bytes = std::max(kernel.static_shared_bytes + header.shared_bytes, header.shared_bytes);
    const bool opted_in = std::ranges::count(parent.opted_in_children, kernel.functions.front().source->name) != 0;
    std::string problem =
        launch_problem(limits, header.grid, header.block, shared_bytes,
                       opted_in ? limits.shared_bytes_per_block_opt_in : limits.shared_bytes_per_block);
    if (problem.empty()) problem = launch_bound_problem(kernel, header.block);
    return problem.empty() ? register_problem(kernel, header.block) : problem;
}

// Reports it, if so.
bool is_refused(const BuiltinCall& call, const Kernel& kernel, const LaunchHeader& header) {
    const std::string problem = child_problem(call.execution.launch(), kernel, header);
    if (problem.empty()) return false;
    call.report(FindingKind::invalid_launch, "could not launch " + kernel.name + ". " + problem);
    fail_with(call, invalid_configuration);
    return true;
}

// void* GetParameterBufferV2(void* kernel, dim3 grid, dim3 block, unsigned shared_bytes)
u64 get_parameter_buffer(const BuiltinCall& call) {
    const LaunchHeader header{call.argument(0), call.extent_argument(1), call.extent_argument(2), call.argument(3)};
    const Kernel* kernel = kernel_at(call, header.function);
    if (kernel == nullptr) {
        call.report(FindingKind::invalid_launch, "launched something that is not a kernel.");
        fail_with(call, invalid_function);
        return 0;
    }
    if (is_refused(call, *kernel, header)) return 0;
    GlobalMemory& memory = call.execution.memory();
    const Address address =
        memory.allocate({.size = sizeof header + kernel->parameter_bytes, .kind = AllocationKind::heap}).address;
    memory.write(address, std::as_bytes(std::span{&header, 1}));
    return address + sizeof header;
}

// cudaError_t LaunchDeviceV2(void* buffer, cudaStream_t stream)
u64 launch_child(const BuiltinCall& call) {
    Execution& execution = call.execution;
    LaunchHeader header;
    const Address address = call.argument(0) - sizeof header;
    const bool has_header = execution.memory().read(address, std::as_writable_bytes(std::span{&header, 1}));
    const Kernel* kernel = has_header ? kernel_at(call, header.function) : nullptr;
    if (kernel == nullptr) return fail_with(call, invalid_value);
    // The kernel could have written over the header since.
    if (is_refused(call, *kernel, header)) return invalid_configuration.code;

    const Launch& parent = execution.launch();
    const bool tail = call.argument(1) == tail_stream;
    // A parent stays pending until its children are done, but it is done before its tail launches begin.
    Launch launch{.kernel = kernel,
                  .grid = header.grid,
                  .block = header.block,
                  .dynamic_shared_bytes = static_cast<u32>(header.shared_bytes),
                  .arguments = std::vector<std::byte>(kernel->parameter_bytes),
                  .where = execution.view(call.op).where(),
                  .heap_bytes = parent.heap_bytes,
                  .pending_children = parent.pending_children - (tail ? 0 : 1),
                  .opted_in_children = parent.opted_in_children,
                  .stack_bytes = parent.stack_bytes};
    execution.memory().read(call.argument(0), launch.arguments);
    if (!free_on_heap(call, address)) return fail_with(call, invalid_value);
    if (launches_pending(call) >= parent.pending_children) {
        call.report(FindingKind::invalid_launch, "could not launch " + kernel->name +
                                                     ". Too many launches from kernels are unfinished: make fewer, or "
                                                     "raise cudaLimitDevRuntimePendingLaunchCount.");
        return fail_with(call, too_many_pending);
    }
    constexpr std::size_t most_children = 100'000;
    if (execution.effects().children.size() >= most_children)
        execution.unsupported(call.op, "it launches more than the limit of 100,000 kernels");
    add_child(call, {std::move(launch)}, call.argument(1));
    ++execution.effects().child_launches;
    if (tail) ++execution.effects().tail_launches;
    return no_error.code;
}

u64 queue_copy(const BuiltinCall& call, const DeviceCopy& copy, u64 stream) {
    const GlobalMemory& memory = call.execution.memory();
    if (copy.size == 0) return no_error.code;
    if (!memory.region_holding(copy.to, copy.size) || (copy.from && !memory.region_holding(*copy.from, copy.size))) {
        call.report(FindingKind::bad_copy,
                    "asked to copy or set bytes that do not all lie in one allocation of global memory.");
        return fail_with(call, invalid_value);
    }
    if (copy.from) tell_uncounted(call.op, {AccessKind::load, call.lane, *copy.from, copy.size}, call.execution);
    tell_uncounted(call.op, {AccessKind::store, call.lane, copy.to, copy.size}, call.execution);
    add_child(call, {{.where = call.execution.view(call.op).where()}, copy}, stream);
    return no_error.code;
}

// cudaError_t MemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind, cudaStream_t stream)
u64 device_memcpy(const BuiltinCall& call) {
    constexpr u64 device_to_device = 3;
    constexpr u64 inferred = 4;
    if (call.argument(3) != device_to_device && call.argument(3) != inferred) {
        call.report(FindingKind::bad_copy,
                    "asked for a copy that is not cudaMemcpyDeviceToDevice, the only kind that a kernel can make.");
        return fail_with(call, invalid_direction);
    }
    return queue_copy(call, {.to = call.argument(0), .from = call.argument(1), .size = call.argument(2)},
                      call.argument(4));
}

// cudaError_t MemsetAsync(void* to, int value, size_t size, cudaStream_t stream)
u64 device_memset(const BuiltinCall& call) {
    return queue_copy(call,
                      {.to = call.argument(0), .size = call.argument(2), .value = static_cast<u8>(call.argument(1))},
                      call.argument(3));
}

u64 runtime_malloc(const BuiltinCall& call) {
    if (call.argument(1) == 0) return fail_with(call, invalid_value);
    const Address address = allocate_on_heap(call, call.argument(1));
    call.store(call.argument(0), sizeof address, address);
    return address == 0 ? fail_with(call, out_of_memory) : no_error.code;
}

u64 runtime_free(const BuiltinCall& call) {
    return free_on_heap(call, call.argument(0)) ? no_error.code : fail_with(call, invalid_value);
}

// For a function whose first argument says where its answer goes.
template <u32 bytes, u64 answer>
u64 answer_with(const BuiltinCall& call) {
    call.store(call.argument(0), bytes, answer);
    return no_error.code;
}

u64 create_handle(const BuiltinCall& call) {
    std::map<u64, ChildClock>& handles = call.execution.effects().handles;
    const u64 handle = first_created_handle + handles.size();
    handles.try_emplace(handle);
    call.store(call.argument(0), sizeof handle, handle);
    return no_error.code;
}

// cudaError_t StreamCreateWithFlags(cudaStream_t* stream, unsigned flags)
u64 create_device_stream(const BuiltinCall& call) {
    constexpr u64 non_blocking = 1;
    return call.argument(1) <= non_blocking ? create_handle(call) : fail_with(call, invalid_value);
}

u64 destroy_device_stream(const BuiltinCall& call) {
    return call.argument(0) > fire_and_forget_stream ? no_error.code : fail_with(call, invalid_value);
}

// cudaError_t EventCreateWithFlags(cudaEvent_t* event, unsigned flags)
u64 create_device_event(const BuiltinCall& call) {
    constexpr u64 disable_timing = 2;
    constexpr u64 interprocess = 4;
    const bool allowed = (call.argument(1) & (disable_timing | interprocess)) == disable_timing;
    return allowed ? create_handle(call) : fail_with(call, invalid_value);
}

// The tail and fire-and-forget streams neither record events nor wait for them.
bool takes_events(u64 stream) {
    return stream != tail_stream && stream != fire_and_forget_stream;
}

// cudaError_t EventRecord(cudaEvent_t event, cudaStream_t stream)
u64 record_device_event(const BuiltinCall& call) {
    if (!takes_events(call.argument(1))) return fail_with(call, invalid_value);
    std::map<u64, ChildClock>& handles = call.execution.effects().handles;
    handles[call.argument(0)] = handles[stream_named(call, call.argument(1))];
    return no_error.code;
}

// cudaError_t StreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
u64 await_device_event(const BuiltinCall& call) {
    if (!takes_events(call.argument(0))) return fail_with(call, invalid_value);
    std::map<u64, ChildClock>& handles = call.execution.effects().handles;
    ChildClock& clock = handles[stream_named(call, call.argument(0))];
    for (const auto& [stream, children] : handles[call.argument(1)]) clock[stream] = std::max(clock[stream], children);
    return no_error.code;
}

u64 succeed(const BuiltinCall& /*call*/) {
    return no_error.code;
}

// The handle of a graph's condition is the address of its value.
u64 set_graph_condition(const BuiltinCall& call) {
    call.store(call.argument(0), 4, call.argument(1));
    return 0;
}

}  // namespace

void define_device_runtime(InstructionSet& isa) {
    isa.add_builtin("cudaGraphSetConditional", decode_builtin<set_graph_condition, 2>);
    const auto add = [&](const std::string& name, InstructionSet::Decode decode) {
        for (const char* default_stream : {"", "_ptsz"}) isa.add_builtin("__cudaCDP2" + name + default_stream, decode);
    };
    add("GetParameterBufferV2", decode_builtin<get_parameter_buffer, 4>);
    add("LaunchDeviceV2", decode_builtin<launch_child, 2>);
    add("GetLastError", decode_builtin<get_last_error, 0>);
    add("PeekAtLastError", decode_builtin<peek_at_last_error, 0>);
    add("GetErrorName", decode_builtin<describe_error<&DeviceError::name>, 1>);
    add("GetErrorString", decode_builtin<describe_error<&DeviceError::text>, 1>);
    add("GetDevice", decode_builtin<answer_with<4, 0>, 1>);
    add("GetDeviceCount", decode_builtin<answer_with<4, 1>, 1>);
    add("StreamCreateWithFlags", decode_builtin<create_device_stream, 2>);
    add("StreamWaitEvent", decode_builtin<await_device_event, 3>);
    add("StreamDestroy", decode_builtin<destroy_device_stream, 1>);
    add("EventCreateWithFlags", decode_builtin<create_device_event, 2>);
    add("EventRecord", decode_builtin<record_device_event, 2>);
    add("EventRecordWithFlags", decode_builtin<record_device_event, 3>);
    add("EventDestroy", decode_builtin<succeed, 1>);
    add("Malloc", decode_builtin<runtime_malloc, 2>);
    add("Free", decode_builtin<runtime_free, 1>);
    add("MemcpyAsync", decode_builtin<device_memcpy, 5>);
    add("MemsetAsync", decode_builtin<device_memset, 4>);
}

}  // namespace warpchalk
