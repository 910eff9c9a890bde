// What a real GPU made of a recording. Nothing in it comes from the simulator, so it can judge any later version.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::compare {

struct Provenance {
    std::string gpu;
    std::string driver;
    std::string date;  // "2026-12-25", in UTC.
    bool operator==(const Provenance&) const = default;
};

struct Patch {
    u32 allocation = 0;  // Into `comparable_allocations`.
    u64 offset = 0;
    std::vector<std::byte> bytes;
    bool operator==(const Patch&) const = default;
};

struct CounterKind {
    std::string_view name;  // As in the JSON report.
    std::string_view title;
    std::string_view metric;  // Nsight Compute's.
};

// In pairs: the requests of one kind, and what they cost.
inline constexpr std::array<CounterKind, 8> counter_kinds{{
    {"global_load_requests", "global load requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {"global_load_sectors", "global load sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {"global_store_requests", "global store requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {"global_store_sectors", "global store sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {"shared_load_requests", "shared load requests", "smsp__inst_executed_op_shared_ld.sum"},
    {"shared_load_wavefronts", "shared load wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"},
    {"shared_store_requests", "shared store requests", "smsp__inst_executed_op_shared_st.sum"},
    {"shared_store_wavefronts", "shared store wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"},
}};
using Counters = std::array<u64, counter_kinds.size()>;

// One launch that the host made, with the launches that its threads made.
struct GpuLaunch {
    std::string error;  // The driver's name for what stopped it. No launch follows one that has this.
    f64 microseconds = 0;
    std::vector<Patch> written;  // Where memory differs from what it was before the launch.
    // Where a second run from the same memory, with no multiply and add fused, differs from the first.
    std::vector<Patch> unfused;
    std::string printed;
    std::optional<Counters> counters;
    bool operator==(const GpuLaunch&) const = default;
};

struct GpuResults {
    std::string key;    // See `results_key`.
    std::string label;  // For whoever reads the file.
    Provenance origin;
    std::vector<GpuLaunch> launches;
    std::string stopped;      // Why the rest of the recording was not run, unless a launch's error says so.
    std::string no_counters;  // Why there are none, and how to get them.
    bool operator==(const GpuResults&) const = default;
};

// Stands for the source, its macros, the build, and all that the host did. It leaves out what a GPU knows nothing of,
// such as the machine and the schedule, and what a version of warpchalk chooses, such as addresses and the PTX.
std::string results_key(const Recording& recording);
// Null if there is none with this key.
const GpuResults* find_results(std::span<const GpuResults> all, std::string_view key);

// All but those of `malloc` in a kernel, whose places on a GPU are not known.
std::vector<Allocation> comparable_allocations(std::span<const Allocation> allocations);

// The type of the `.chalk` chunk that holds encoded results.
inline constexpr const char* results_chunk = "gpu1";

// As JSON, with a line for each.
std::string encode_results(std::span<const GpuResults> all);
// `name` is for messages. Throws InputError for damaged text, and Unsupported for a newer format.
std::vector<GpuResults> decode_results(std::string_view text, std::string_view name);

}  // namespace warpchalk::compare
