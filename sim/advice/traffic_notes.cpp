// Notes on the traffic that a line wastes: sectors of global memory, and passes over the banks.
#include <fmt/format.h>

#include <algorithm>

#include "sim/advice/fragment_lines.hpp"
#include "sim/advice/launch_notes.hpp"
#include "sim/advice/padding.hpp"
#include "sim/analysis/common/library_code.hpp"
#include "sim/analysis/common/source_text.hpp"

namespace warpchalk::advice {
namespace {

// By its counts, a line is worth a note if it takes twice what it needs, and wastes this part of the launch's total.
constexpr u64 least_share_wasted = 4;

// A line's loads or its stores, whichever waste more.
struct WastefulLine {
    SourceLine where;
    Traffic traffic;
    bool loads = true;

    u64 ratio() const { return (traffic.transactions + traffic.ideal / 2) / traffic.ideal; }
    std::string_view noun() const { return loads ? "reads" : "writes"; }
};

// No advice of ours helps with what cuRAND does to a state.
bool is_generators_waste(const Launch& launch, const LaunchReport& report, const WastefulLine& line,
                         Traffic Counts::* kind) {
    u64 excess = 0;
    for (const SiteCounts& site : report.sites) {
        const OpInfo& info = launch.kernel->info[site.pc];
        if (info.in_library && info.where.line == line.where.line && info.where.file == line.where.file &&
            is_generator_code(*launch.kernel, info))
            excess += (site.counts.*kind).excess();
    }
    return 2 * excess > line.traffic.excess();
}

std::optional<WastefulLine> waste_of(const Launch& launch, const LaunchReport& report, const LineCounts& line,
                                     Traffic Counts::* loads, Traffic Counts::* stores) {
    std::optional<WastefulLine> worse;
    for (const auto kind : {loads, stores}) {
        const WastefulLine waste{line.where, line.counts.*kind, kind == loads};
        if (waste.traffic.ideal == 0 || waste.traffic.excess() <= (worse ? worse->traffic.excess() : 0)) continue;
        if (!is_generators_waste(launch, report, waste, kind)) worse = waste;
    }
    if (worse && loads == &Counts::global_load && moves_fragments(*launch.kernel, report, line.where))
        return std::nullopt;
    return worse;
}

std::optional<SourceLine> most_wasteful(const Launch& launch, const LaunchReport& report, Traffic Counts::* loads,
                                        Traffic Counts::* stores) {
    const u64 total = (report.counts.*loads).transactions + (report.counts.*stores).transactions;
    u64 least = std::max<u64>(total / least_share_wasted, launch.machine().warp_size / 2);
    if ((report.counts.*loads).excess() + (report.counts.*stores).excess() < least) return std::nullopt;
    std::optional<SourceLine> worst;
    for (const LineCounts& line : report.lines) {
        const std::optional<WastefulLine> waste = waste_of(launch, report, line, loads, stores);
        if (!waste || waste->traffic.excess() < std::max(least, waste->traffic.ideal)) continue;
        worst = line.where;
        least = waste->traffic.excess() + 1;
    }
    return worst;
}

bool has_nested_subscript(const Excerpt& code) {
    for (std::size_t at = 0; at < code.size(); ++at)
        if (code[at].text == "[" && code.within(at).has("[")) return true;
    return false;
}

std::string coalescing_advice(const Launch& launch, const WastefulLine& line) {
    const Excerpt words = code_at(launch, line.where);
    const Traffic& traffic = line.traffic;
    const std::string cure = "Let neighbouring threads use neighbouring elements.";
    if (has_nested_subscript(words))
        return "The index comes from another array, so neighbouring threads may land anywhere. Sorting or grouping "
               "those indices brings them together.";
    if (words.has("] ."))
        return "Each thread takes one field of a struct, and the other fields are moved with it for nothing. Keep each "
               "field in an array of its own.";
    if (traffic.excess() <= traffic.requests)
        return fmt::format(
            "Each request spills into one {} more than it needs: it starts part-way through one, or skips elements. {}",
            launch.machine().sector_noun, cure);
    if (traffic.lines * 2 > traffic.transactions)
        return "Neighbouring threads land far apart, as they do when they walk down a column or each takes a run of "
               "its own. Let threadIdx.x "
               "pick the column, and a loop the row; or pass the data through a tile in shared memory.";
    return fmt::format(
        "Neighbouring threads skip elements, as with a stride of {} or more, and what lies between is moved for "
        "nothing. {}",
        line.ratio(), cure);
}

std::string padding_advice(const Padding& padding) {
    const std::string& name = padding.array.name;
    const std::string longer = padding.extra == 1 ? "one element" : counted(padding.extra, "element");
    std::string text =
        padding.array.extents.size() > 1
            ? fmt::format("Going down a column of {} does that: make each row {} longer, {} in place of {}{}.", name,
                          longer, padding.row + padding.extra, padding.row,
                          padding.for_matrices ? ", and pass that as the stride" : "")
            : fmt::format(
                  "Here lanes are {0} elements apart in {1}: leave {2} unused after each {0}, so that they are "
                  "{3} apart.",
                  padding.row, name, longer, padding.row + padding.extra);
    if (padding.passes_after == padding.passes_ideal)
        return text + fmt::format(" Tried on one block, that leaves {} no conflict on this line.", name);
    return text + fmt::format(" Tried on one block, that takes this line's passes over {} from {} to {}.", name,
                              with_commas(padding.passes_before), with_commas(padding.passes_after));
}

}  // namespace

Counts Subject::counts() const {
    const auto line = std::ranges::find(report.lines, where, &LineCounts::where);
    return line != report.lines.end() ? line->counts : Counts{};
}

std::optional<SourceLine> most_uncoalesced(const Launch& launch, const LaunchReport& report) {
    return most_wasteful(launch, report, &Counts::global_load, &Counts::global_store);
}

std::optional<SourceLine> most_conflicted(const Launch& launch, const LaunchReport& report) {
    return most_wasteful(launch, report, &Counts::shared_load, &Counts::shared_store);
}

std::optional<Finding> uncoalesced_note(const Subject& subject) {
    const std::optional<WastefulLine> line = waste_of(subject.launch, subject.report, {subject.where, subject.counts()},
                                                      &Counts::global_load, &Counts::global_store);
    if (!line) return std::nullopt;
    const Traffic& traffic = line->traffic;
    return Finding{
        .where = line->where,
        .message = fmt::format(
            "The {} of global memory on this line move {} where {} would do: {}.", line->noun(),
            counted(traffic.transactions, subject.launch.machine().sector_noun), with_commas(traffic.ideal),
            traffic.excess() < traffic.ideal ? fmt::format("{}% more", 100 * traffic.excess() / traffic.ideal)
                                             : fmt::format("about {} times as much", line->ratio())),
        .advice = coalescing_advice(subject.launch, *line)};
}

std::optional<Finding> bank_conflict_note(const Subject& subject) {
    const std::optional<WastefulLine> line = waste_of(subject.launch, subject.report, {subject.where, subject.counts()},
                                                      &Counts::shared_load, &Counts::shared_store);
    if (!line) return std::nullopt;
    const std::optional<Padding> padding = tried_padding(subject);
    return Finding{.where = line->where,
                   .message = fmt::format(
                       "The {} of shared memory on this line take {} where {} would do, since lanes of a warp queue "
                       "for different words of one bank.",
                       line->noun(), counted(line->traffic.transactions, "pass"), with_commas(line->traffic.ideal)),
                   .advice = fmt::format(
                       "Words that are {} apart share a bank. {}", subject.launch.machine().banks,
                       padding ? padding_advice(*padding)
                               : "Let neighbouring threads use neighbouring words, which are in different banks.")};
}

}  // namespace warpchalk::advice
