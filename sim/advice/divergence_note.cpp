// The note on a branch that splits its warps.
#include <fmt/format.h>

#include <algorithm>

#include "sim/advice/launch_notes.hpp"
#include "sim/analysis/common/source_text.hpp"

namespace warpchalk::advice {
namespace {

// By its counts, a branch is worth a note if its splits are this part of the launch's branches.
constexpr u64 least_share_split = 8;

bool splits_often(const Counts& counts) {
    return 2 * counts.divergent_branches >= counts.branches;
}

std::string divergence_advice(const Excerpt& code, const Excerpt& condition) {
    if (code.has("for") || code.has("while"))
        return "A warp stays in a loop until its last thread leaves. Give neighbouring threads like amounts of work, "
               "by "
               "sorting or grouping it, or let a whole warp share each long piece.";
    if (condition.has("["))
        return "The data decides the way. If the sides are long, sort or group the data so that neighbouring threads "
               "agree.";
    if (condition.has("%") || condition.has("& 1"))
        return "The condition tells neighbouring threads apart. Give the work to consecutive threads instead, so that "
               "whole warps go one way.";
    return "Neighbouring threads disagree about the condition. Order the work so that whole warps go one way.";
}

}  // namespace

std::optional<SourceLine> most_divergent(const Launch& launch, const LaunchReport& report) {
    u64 least = std::max<u64>(report.counts.branches / least_share_split, launch.machine().warp_size / 2);
    std::optional<SourceLine> worst;
    for (const LineCounts& line : report.lines) {
        if (line.counts.divergent_branches < least || !splits_often(line.counts)) continue;
        worst = line.where;
        least = line.counts.divergent_branches + 1;
    }
    return worst;
}

std::optional<Finding> divergence_note(const Subject& subject) {
    const Counts counts = subject.counts();
    const Excerpt code = code_at(subject.launch, subject.where);
    const Excerpt condition = code.within(code.find("("));
    if (counts.divergent_branches == 0 || condition.has("32") || condition.has("31") || condition.has("warpSize"))
        return std::nullopt;
    // One lane that acts for its warp or block, or a guard at the edge of the data, has to split its warp.
    const bool by_pattern_or_data = condition.has("%") || condition.has("& 1") || condition.has("[");
    if (!by_pattern_or_data && (!subject.costs_time || condition.has("== 0") || condition.has("threadIdx")))
        return std::nullopt;
    return Finding{
        .where = subject.where,
        .message = fmt::format("A warp splits at this branch {} out of {}. It then runs one side after the other, with "
                               "the rest of its lanes idle.",
                               counted(counts.divergent_branches, "time"), with_commas(counts.branches)),
        .advice = divergence_advice(code, condition)};
}

}  // namespace warpchalk::advice
