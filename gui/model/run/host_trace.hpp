// A recording told as the host's steps, with the arrays on both sides of the bus. It is worked out once for a run.
#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <vector>

#include "gui/model/run/run.hpp"

namespace warpchalk::gui {

// Of an array's first bytes, which are all that is shown of its values.
using SampleMask = std::bitset<host_sample_bytes>;

SampleMask sample_mask(u64 offset, u64 size);

// The bytes come from `bytes`; or else from another array, as it was before the step; or else from a launch.
struct ArrayChange {
    std::size_t step = 0;
    SampleMask mask;
    u64 offset = 0;
    std::vector<std::byte> bytes;
    std::optional<std::size_t> source;
    u64 source_offset = 0;
};

struct TracedArray {
    enum class Kind : u8 { host, pinned, device, constant, managed };

    Kind kind = Kind::host;
    std::string name;
    Address address = 0;  // 0 for a host array, where the recording has none.
    u64 size = 0;
    inspect::ElementType element;
    std::size_t born = 0;  // Steps count from 1, so 0 is from the start.
    std::optional<std::size_t> freed;
    std::vector<ArrayChange> changes;
    bool declared = false;  // A __device__ or __constant__ variable, which has a value from the start.

    bool on_host() const { return kind == Kind::host || kind == Kind::pinned || kind == Kind::managed; }
    bool on_device() const { return kind != Kind::host && kind != Kind::pinned; }
    u64 pages() const;
};

struct StepUse {
    std::size_t array = 0;
    bool reads = false;
    bool writes = false;
};

enum class PageHome : u8 { nowhere, host, device };

struct PageMove {
    std::size_t array = 0;
    Range pages;
    PageHome from = PageHome::nowhere;
    PageHome to = PageHome::host;
};

struct HostStep {
    enum class Kind : u8 {
        allocate,
        free,
        copy,
        fill,
        launch,
        library_call,
        prefetch,
        begin_range,
        end_range,
        other_call,
        host_code,
        output,
        mistake,
        end,
    };

    Kind kind = Kind::other_call;
    std::string call;
    SourceLine where;  // Unknown for the host's own code, unless the source shows which line it was.
    std::optional<std::size_t> from;
    std::optional<std::size_t> to;  // Also the array that is allocated, freed or filled.
    bool to_device = false;         // Of a copy or a prefetch.
    u64 size = 0;
    u32 error = 0;
    std::string error_name;
    std::vector<StepUse> uses;  // By a launch, a library or host code.
    std::vector<PageMove> moves;
    std::vector<std::size_t> findings;  // Into Report::findings.
    u32 launch = 0;                     // It and its children: into Replay::launches.
    u32 launches = 0;
    std::optional<std::size_t> stray;  // An ordinary host array that the kernel is given a pointer to.
    bool traced = false;               // `uses` and `moves` are what the kernel did, and not what it was given.
    std::optional<std::size_t> rival;  // The earlier step that its first finding says it does not wait for.
    std::size_t printed = 0;           // How much of Replay::output has been printed once it is over.
    std::optional<u32> range;  // Into Report::ranges: the one that it begins or ends, or else the latest that is open.
};

struct HostTrace {
    std::vector<TracedArray> arrays;
    std::vector<HostStep> steps;  // Step n is `steps[n - 1]`.
    std::vector<std::size_t> step_of_operation;

    const HostStep& step(std::size_t number) const { return steps[number - 1]; }
};

const HostTrace& host_trace(Run& run);

}  // namespace warpchalk::gui
