// The likely cause of a race and its cure, as far as the accesses and the kernel's code support one.
#pragma once

#include <span>
#include <string>

#include "sim/analysis/common/call_places.hpp"
#include "sim/analysis/race/conflicts.hpp"
#include "sim/analysis/race/kernel_facts.hpp"

namespace warpchalk::race {

struct Evidence {
    const Launch& launch;
    const KernelFacts& facts;
    const CallPlaces& places;
    const Conflict& shown;
    std::span<const Conflict* const> group;  // All that make up the finding.
    std::string array;                       // The title of the one shown.
};

// The plain load that starts a compare-and-swap loop: a stale value only costs another round.
bool is_swap_loop_load(const Conflict& conflict);

struct LapseWords {
    std::string_view cause;
    std::string_view at_place;
    std::string_view cure;
};
LapseWords lapse_words(Lapse::Kind kind);

// A sentence on why nothing orders the two threads.
std::string missing_order_text(const Evidence& evidence);
std::string cure_text(const Evidence& evidence);

}  // namespace warpchalk::race
