// All that the host did. The simulator is deterministic, so any moment of a run can be rebuilt from this.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sim/model/allocation.hpp"
#include "sim/model/caveat.hpp"
#include "sim/model/module_image.hpp"
#include "sim/model/operand.hpp"
#include "sim/model/report.hpp"
#include "sim/model/settings.hpp"

namespace warpchalk {

// Bytes that are shared, or merely borrowed where an event is applied at once and not kept.
struct Bytes {
    std::span<const std::byte> view;
    std::shared_ptr<const void> owner;

    static Bytes owning(std::vector<std::byte> bytes) {
        const auto kept = std::make_shared<const std::vector<std::byte>>(std::move(bytes));
        return {*kept, kept};
    }
};

// Streams are numbered in the order in which they are made, and so are events, from 1. No number is used twice.
using StreamId = u32;
inline constexpr StreamId no_stream = 0;  // A host thread acts by itself, and at once.
inline constexpr StreamId legacy_stream_id = 1;

enum class StreamKind : u8 {
    blocking,  // It and the legacy default stream wait for each other.
    non_blocking,
    per_thread,    // A host thread's default stream, which is blocking.
    graph_branch,  // Nodes of a graph that follow one another, beside others.
};

// Whole pages of the memory that the host can touch, on which work has not been waited for.
struct PendingBytes {
    Address address = 0;
    u64 size = 0;
    bool written = false;
};

namespace host {

// Must come before the programs that were compiled from it.
struct AddSource {
    SourceFile file;
};

// Programs are numbered from 0 in the order in which they are loaded.
struct LoadProgram {
    std::vector<ModuleImage> modules;
    std::map<std::string, Address> placed;  // `__managed__` variables, in memory that was allocated before.
    bool skews_constants = false;           // See Program. Recordings without it hold the addresses of that layout.
    // The host's code can make a non-blocking stream, which may overlap work that was issued before it was made.
    bool may_make_streams = false;
};

// The address is from an AddressPlan, or a real one for memory that the host can touch.
struct Allocate {
    Address address = 0;
    u64 size = 0;
    AllocationKind kind = AllocationKind::device;
    std::string name;
    std::string element_type;
    // The host's own bytes, for kernels to work on in place. Null in a Recording.
    std::byte* host_storage = nullptr;
    bool starts_unset = false;  // Of managed or pinned memory: the host's writes to it are told by `Wrote`.
    std::vector<u64> extents;   // As in an Allocation.
};

struct Free {
    Address address = 0;
};

struct CopyIn {
    Address to = 0;  // With `symbol`, an offset into that variable of the program loaded last.
    Bytes bytes;
    std::string symbol;
    Address from = 0;  // If that is pinned memory, which is read only when the stream gets to the copy.
};

// The host read these bytes; Simulation::read fetches them.
struct CopyOut {
    Address from = 0;
    u64 size = 0;
    Address to = 0;  // If that is pinned memory. The host still puts the bytes there.
};

struct CopyWithin {
    Address to = 0;
    Address from = 0;
    u64 size = 0;
};

struct Fill {
    Address to = 0;
    u64 size = 0;
    u8 value = 0;
};

struct LaunchKernel {
    u32 program = 0;
    std::string kernel;  // Its name in PTX.
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    std::vector<std::byte> arguments;  // Laid out as Kernel::parameters says.
    bool cooperative = false;
    u64 heap_bytes = u64{8} << 20;               // cudaLimitMallocHeapSize
    u64 pending_children = ~u64{0};              // cudaLimitDevRuntimePendingLaunchCount
    std::vector<std::string> opted_in_children;  // Kernels that it may launch with more than the usual shared memory.
    bool may_wait = false;                       // It is set aside if it spins, and a `Resume` lets it go on.
    u64 stack_bytes = ~u64{0};                   // cudaLimitStackSize
};

// What the host's own code printed. A kernel's output is regenerated.
struct Output {
    std::string text;
};

// A mistake that the runtime saw in a call, which therefore had no effect.
struct Mistake {
    Finding finding;
};

struct CreateStream {
    StreamId stream = 0;
    StreamKind kind = StreamKind::blocking;
    std::string name;  // As the source has it, if known: "streams[i]".
};

struct CreateEvent {
    u32 event = 0;
    std::string name;  // Likewise.
};

// Marks the place that a stream has come to, and forgets the place that the event marked before.
struct RecordEvent {
    u32 event = 0;
};

enum class Awaited : u8 {
    device,
    stream,
    event,
    thread_start,  // The host thread has just been started by that one.
    thread_end,    // The host thread has joined that one.
};

// Whatever a stream or a host thread does from here on comes after all that was issued to what it awaits.
struct Wait {
    Awaited awaited = Awaited::device;
    u32 id = 0;
};

// The host's own code has written these bytes of managed or pinned memory.
struct Wrote {
    Address address = 0;
    u64 size = 0;
};

// The host's own code, or in a stream a host function, has touched bytes on which work is pending.
struct Access {
    Address address = 0;
    u64 size = 0;
    bool writes = false;
    bool polls = false;  // It spins on them, or the access is atomic.
};

// A launch that was set aside goes on.
struct Resume {
    u32 launch = 0;
    bool last = false;
};

// The work of a library such as cuBLAS. It holds what was computed, so that a replay needs no library.
struct LibraryCall {
    struct Result {
        Operand place;
        Bytes bytes;  // Of one run after another.

        std::span<const std::byte> run(u64 index) const {
            return bytes.view.subspan(static_cast<std::size_t>(index * place.run_bytes),
                                      static_cast<std::size_t>(place.run_bytes));
        }
    };

    std::vector<Operand> inputs;
    std::vector<Result> results;
    double seconds = 0;       // That an H100 would take.
    double host_seconds = 0;  // That its host would take to issue it.
};

// A span that the program names with NVTX. They are numbered from 0 in the order in which they begin.
struct BeginRange {
    std::string name;
    std::optional<u32> parent;  // The innermost that this host thread has pushed.
    bool is_mark = false;       // It is one moment, and has no end.
};

struct EndRange {
    u32 range = 0;
};

// Managed memory is prefetched. Outside any stream, the host's own code has touched pages that it did not hold.
struct Migrate {
    Address address = 0;
    u64 size = 0;
    bool to_device = false;
};

using Action = std::variant<AddSource, LoadProgram, Allocate, Free, CopyIn, CopyOut, CopyWithin, Fill, LaunchKernel,
                            Output, Mistake, CreateStream, CreateEvent, RecordEvent, Wait, Wrote, Access, Resume,
                            LibraryCall, BeginRange, EndRange, Migrate>;

}  // namespace host

struct HostEvent {
    host::Action action;
    std::string call;                 // "cudaMemcpy"
    std::vector<SourceLine> callers;  // In the user's source, innermost first.
    StreamId stream = no_stream;      // It takes effect at once all the same, but is judged as that stream's work.
    u32 thread = 0;                   // Host threads that may signal to each other unseen have one number.
    bool in_graph = false;            // A graph's launch issued it, and not the call that it names.
    bool continues = false;           // It is a further row of the copy or the fill before it.

    // Findings name these by their count, which is the same whether or not the run is being recorded.
    bool is_operation() const {
        return stream != no_stream || std::holds_alternative<host::Access>(action) ||
               std::holds_alternative<host::Free>(action);
    }
};

// How many of an array's first bytes are kept, to show its values.
inline constexpr u64 host_sample_bytes = 256;
// Managed memory moves in pages of this size.
inline constexpr u64 managed_page_bytes = u64{64} << 10;

// What a copy or a prefetch was asked to move, whether or not it succeeded.
struct HostTransfer {
    Address host = 0;  // 0 for a prefetch.
    Address device = 0;
    u64 size = 0;
    bool to_device = false;
    std::vector<std::byte> sample;  // Of the host's side, afterwards.
};

// The pages of one managed allocation that the host's own code read or wrote.
struct ManagedTouch {
    Address allocation = 0;
    std::vector<Range> pages;
    std::vector<std::byte> sample;
};

// One call to the runtime or, with no name, the host's own code between two. A replay needs none of these.
struct HostCall {
    std::string name;
    std::vector<SourceLine> callers;
    u64 first_event = 0;  // The events that it made lie from here up to `end_event`.
    u64 end_event = 0;
    u32 error = 0;  // What it returned.
    std::string error_name;
    std::optional<HostTransfer> transfer;
    std::vector<ManagedTouch> touches;
};

// One of the host's own arrays of numbers, which may be a result or its reference. A replay needs none of these.
struct KeptArray {
    std::string name;          // Empty for a block to which no variable is seen to point.
    std::string element_type;  // "float"; empty if it is not known.
    Bytes bytes;
    u64 event = 0;            // It held these bytes just before this one.
    Address copied_from = 0;  // If a copy from the device went into it: where the last one began,
    u64 copied_at = 0;        // and that event.
};

struct Recording {
    std::string title;
    Settings settings;
    std::vector<HostEvent> events;
    // How the host's side ended. `simulate` copies these into the report, `unsupported` unless it has its own.
    int exit_code = 0;  // The program's own.
    std::string unsupported;
    std::vector<std::string> remarks;
    std::vector<Unchecked> unchecked;
    std::vector<HostCall> calls;  // Of a whole program, in order.
    std::vector<KeptArray> host_arrays;
    std::vector<Caveat> caveats;
};

}  // namespace warpchalk
