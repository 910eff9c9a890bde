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
#include "sim/model/module_image.hpp"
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
};

struct Free {
    Address address = 0;
};

struct CopyIn {
    Address to = 0;  // With `symbol`, an offset into that variable of the program loaded last.
    Bytes bytes;
    std::string symbol;
};

// The host read these bytes; Simulation::read fetches them.
struct CopyOut {
    Address from = 0;
    u64 size = 0;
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
};

// What the host's own code printed. A kernel's output is regenerated.
struct Output {
    std::string text;
};

// A mistake that the runtime saw in a call, which therefore had no effect.
struct Mistake {
    Finding finding;
};

using Action = std::variant<AddSource, LoadProgram, Allocate, Free, CopyIn, CopyOut, CopyWithin, Fill, LaunchKernel,
                            Output, Mistake>;

}  // namespace host

struct HostEvent {
    host::Action action;
    std::string call;                 // "cudaMemcpy"
    std::vector<SourceLine> callers;  // In the user's source, innermost first.
};

// How many of an array's first bytes are kept, to show its values.
inline constexpr u64 host_sample_bytes = 256;
// Managed memory is drawn as moving in pages of this size.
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
};

}  // namespace warpchalk
