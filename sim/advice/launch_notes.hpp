// The words of each note on a launch's speed. Whether a note is worth giving is for `ranking` to say.
#pragma once

#include <optional>

#include "sim/machine/global_memory.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/model/estimate.hpp"

namespace warpchalk::advice {

// A launch that has just ended.
struct Subject {
    const Launch& launch;
    const LaunchReport& report;
    GlobalMemory& memory;     // For trials, which leave it as it was.
    SourceLine where;         // The line to blame, where there is one.
    bool costs_time = false;  // By the estimate, and not only by the counts.

    // Of that line.
    Counts counts() const;
};

// The line that wastes most, if the counts alone show enough waste for a note.
std::optional<SourceLine> most_uncoalesced(const Launch& launch, const LaunchReport& report);
std::optional<SourceLine> most_conflicted(const Launch& launch, const LaunchReport& report);
std::optional<SourceLine> most_divergent(const Launch& launch, const LaunchReport& report);

// Each gives the place, the message and the advice; or nothing, where the code is as it must be.
std::optional<Finding> uncoalesced_note(const Subject& subject);
std::optional<Finding> bank_conflict_note(const Subject& subject);
std::optional<Finding> divergence_note(const Subject& subject);
// These need the launch's estimate.
std::optional<Finding> few_blocks_note(const Subject& subject);
std::optional<Finding> low_occupancy_note(const Subject& subject);
std::optional<Finding> spills_note(const Subject& subject);
std::optional<Finding> crowded_atomics_note(const Subject& subject);
std::optional<Finding> needless_double_note(const Subject& subject);

struct NoteKind {
    Cure cure;
    FindingKind kind;
    std::optional<Finding> (*write)(const Subject&);
    bool of_line = true;  // Otherwise it is of the whole kernel, and saves what all the lines do.
    std::optional<SourceLine> (*most_wasteful)(const Launch&, const LaunchReport&) = nullptr;
};

inline constexpr std::array<NoteKind, 8> note_kinds{{
    {Cure::coalesce, FindingKind::uncoalesced, uncoalesced_note, true, most_uncoalesced},
    {Cure::unconflict, FindingKind::bank_conflict, bank_conflict_note, true, most_conflicted},
    {Cure::converge, FindingKind::divergence, divergence_note, true, most_divergent},
    {Cure::spread_atomics, FindingKind::crowded_atomics, crowded_atomics_note},
    {Cure::fill_machine, FindingKind::few_blocks, few_blocks_note, false},
    {Cure::full_occupancy, FindingKind::low_occupancy, low_occupancy_note, false},
    {Cure::no_spills, FindingKind::spills, spills_note, false},
    {Cure::use_float, FindingKind::needless_double, needless_double_note, false},
}};

}  // namespace warpchalk::advice
