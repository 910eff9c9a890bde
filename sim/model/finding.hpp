// One thing that is wrong, or slow, in the user's program.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {

enum class FindingKind : u8 {
    out_of_bounds,
    misaligned,
    use_after_free,
    host_pointer,
    device_pointer,
    uninitialized,
    race,
    barrier_divergence,
    warp_sync,
    invalid_launch,
    bad_copy,
    bad_free,
    leak,
    assertion,
    no_progress,
    arithmetic,
    bad_call,
    uncoalesced,
    bank_conflict,
    few_blocks,
    low_occupancy,
    spills,
    crowded_atomics,
    needless_double,
    copy_bound,
    divergence,
};

enum class Severity : u8 { error, warning, note };

// As the JSON report has them: "out-of-bounds", "assert", "error".
std::string_view name_of(FindingKind kind);
inline constexpr std::array<std::string_view, 3> severity_names{"error", "warning", "note"};
std::string_view name_of(Severity severity);
std::optional<FindingKind> finding_kind_named(std::string_view name);

// Another place that has a part in a finding, such as the other side of a race.
struct RelatedLine {
    SourceLine where;
    std::string message;
    std::optional<StepName> step;
    std::optional<ThreadId> thread;
    std::vector<SourceLine> callers;  // Innermost first, without `where`.
    bool operator==(const RelatedLine&) const = default;
};

// What `check --witness` made of a race: two schedules that leave different values in one element.
struct Witness {
    struct Run {
        std::string schedule;
        u64 seed = 0;
        std::string value;
        std::string command;  // Replays the run, and prints the element.
        bool operator==(const Run&) const = default;
    };

    u32 schedules_tried = 0;
    std::string element;
    std::vector<Run> runs;  // Empty if no two schedules differed.
    bool operator==(const Witness&) const = default;
};

// Two operations that nothing orders: the work of two streams, or of a stream and the host.
struct MissingWait {
    struct Side {
        u64 operation = 0;   // Counted from 0 among the events that are `is_operation`.
        std::string stream;  // "stream upload", "the host"
        bool writes = false;
        bool operator==(const Side&) const = default;
    };

    Side earlier;  // As they were issued.
    Side later;
    Address address = 0;  // A byte that both touch.
    std::string element;
    std::string call;  // The one that would order them: "cudaStreamWaitEvent".
    bool operator==(const MissingWait&) const = default;
};

struct Finding {
    FindingKind kind = FindingKind::out_of_bounds;
    Severity severity = Severity::error;
    SourceLine where;
    std::string message;               // Whole sentences: who did what, and who else did.
    std::vector<std::string> details;  // Further facts, a sentence each.
    std::string advice;                // The likely cause and cure, where the evidence supports one.
    std::vector<RelatedLine> related;
    std::vector<SourceLine> callers;  // Innermost first, without `where`.

    // For a finding in a kernel.
    std::string kernel;
    std::optional<StepName> step;    // Its first occurrence.
    std::optional<ThreadId> thread;  // The thread that the message names.
    u64 thread_count = 0;
    std::vector<Range> threads;      // Numbered through the grid: block * threads per block + thread. May be cut short.
    std::optional<Witness> witness;  // Of a race, if one was searched for.
    std::optional<MissingWait> missing_wait;
    double seconds_saved = 0;  // By following a note on speed, as estimated.

    bool operator==(const Finding&) const = default;
};

}  // namespace warpchalk
