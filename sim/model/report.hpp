// What a run found and counted, as data.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/model/finding.hpp"
#include "sim/model/settings.hpp"
#include "sim/model/shared.hpp"

namespace warpchalk {

struct KernelEstimate;
struct Timeline;

// The sum of some warp-wide accesses of one kind to one space.
struct Traffic {
    u64 requests = 0;
    u64 transactions = 0;  // Sectors of global memory, or wavefronts of shared memory.
    u64 ideal = 0;
    u64 lines = 0;  // This and the rest: global memory only.
    u64 ideal_lines = 0;
    u64 bytes = 0;  // Distinct bytes asked for, request by request.

    u64 excess() const { return transactions - ideal; }
    Traffic& operator+=(const Traffic& other);
    bool operator==(const Traffic&) const = default;
};

struct Counts {
    Traffic global_load;
    Traffic global_store;
    Traffic global_atomic;
    Traffic shared_load;
    Traffic shared_store;
    Traffic shared_atomic;
    u64 branches = 0;            // Conditional branches executed, once per warp.
    u64 divergent_branches = 0;  // Those at which the active lanes parted.

    Counts& operator+=(const Counts& other);
    bool operator==(const Counts&) const = default;
};

struct LineCounts {
    SourceLine where;  // Its column is 0.
    Counts counts;
    bool operator==(const LineCounts&) const = default;
};

// One instruction's share of a line.
struct SiteCounts {
    Pc pc = 0;
    Counts counts;
    bool operator==(const SiteCounts&) const = default;
};

struct LaunchReport {
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    u32 dynamic_shared_bytes = 0;
    SourceLine where;
    std::optional<u32> parent;
    bool finished = false;
    u64 instructions = 0;  // Once per warp.
    Counts counts;
    std::vector<LineCounts> lines;  // In source order; only lines that have counts.
    std::vector<SiteCounts> sites;  // By Pc.
    Shared<KernelEstimate> estimate;
    bool operator==(const LaunchReport&) const = default;
};

// One NVTX range or mark, with all that any host thread issued while it was open.
struct RangeReport {
    std::string name;
    SourceLine where;
    std::optional<u32> parent;  // An earlier one.
    bool is_mark = false;
    bool ended = false;
    u32 first_launch = 0;
    u32 launches = 0;
    u64 instructions = 0;
    u64 copied_bytes = 0;
    bool operator==(const RangeReport&) const = default;
};

// A part of the program that this computer, or a limit of the run, kept from being checked.
struct Unchecked {
    std::string what;  // "the rest of saxpy, and all that follows it"
    std::string why;   // Whole sentences.
    SourceLine where;
    bool operator==(const Unchecked&) const = default;
};

struct Report {
    Settings settings;
    Sources sources;
    std::vector<LaunchReport> launches;
    std::vector<Finding> findings;
    int exit_code = 0;                 // The program's own.
    std::string unsupported;           // Why the run stopped early, if it met something that is not modelled.
    bool interrupted = false;          // The user stopped it.
    bool lost = false;                 // It ended before it could tell what it ran and found.
    std::vector<std::string> remarks;  // Sentences on the run as a whole, such as where the host code crashed.
    std::vector<Unchecked> unchecked;
    std::vector<RangeReport> ranges;
    Shared<Timeline> timeline;

    bool has_errors() const;
    bool operator==(const Report&) const = default;
};

}  // namespace warpchalk
