// Advice on speed, from a launch's counts alone: at most one note of each kind, on the line that wastes most.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/library_code.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_notes_of_a_kind = 3;
// A line is worth a note if it takes twice what it needs, and its waste is at least this part of the launch's total.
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
bool is_generators_waste(const Launch& launch, const LaunchReport& report, const LineCounts& line,
                         Traffic Counts::* kind) {
    u64 excess = 0;
    for (const SiteCounts& site : report.sites) {
        const OpInfo& info = launch.kernel->info[site.pc];
        if (info.in_library && info.where.line == line.where.line && info.where.file == line.where.file &&
            is_generator_code(*launch.kernel, info))
            excess += (site.counts.*kind).excess();
    }
    return 2 * excess > (line.counts.*kind).excess();
}

std::optional<WastefulLine> most_wasteful(const Launch& launch, const LaunchReport& report, Traffic Counts::* loads,
                                          Traffic Counts::* stores) {
    const u64 total = (report.counts.*loads).transactions + (report.counts.*stores).transactions;
    const u64 least = std::max<u64>(total / least_share_wasted, launch.machine().warp_size / 2);
    std::optional<WastefulLine> worst;
    for (const LineCounts& line : report.lines) {
        for (const auto kind : {loads, stores}) {
            const Traffic& traffic = line.counts.*kind;
            if (traffic.ideal == 0 || traffic.transactions < 2 * traffic.ideal || traffic.excess() < least) continue;
            if (is_generators_waste(launch, report, line, kind)) continue;
            if (!worst || traffic.excess() > worst->traffic.excess()) worst = {line.where, traffic, kind == loads};
        }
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

Finding uncoalesced_note(const Launch& launch, const WastefulLine& line) {
    return {.kind = FindingKind::uncoalesced,
            .where = line.where,
            .message =
                fmt::format("The {} of global memory on this line move {} where {} would do: about {} times as much.",
                            line.noun(), counted(line.traffic.transactions, launch.machine().sector_noun),
                            with_commas(line.traffic.ideal), line.ratio()),
            .advice = coalescing_advice(launch, line)};
}

Finding bank_conflict_note(const Launch& launch, const WastefulLine& line) {
    const u32 banks = launch.machine().banks;
    const bool two_dimensional = code_at(launch, line.where).has("] [");
    return {.kind = FindingKind::bank_conflict,
            .where = line.where,
            .message =
                fmt::format("The {} of shared memory on this line take {} where {} would do, since lanes of a warp "
                            "queue for different words "
                            "of one bank.",
                            line.noun(), counted(line.traffic.transactions, "pass"), with_commas(line.traffic.ideal)),
            .advice = fmt::format(
                "Words that are {} apart share a bank. {}", banks,
                two_dimensional ? "Going down a column does that: make each row one element longer, and the column "
                                  "spreads over the banks."
                                : "An even stride between lanes does that: use neighbouring words, or an odd stride.")};
}

// One lane that acts for its warp or block, or a guard at the edge of the data, splits warps at little cost.
bool splits_by_pattern_or_data(const Excerpt& words) {
    if (words.has("32") || words.has("31") || words.has("warpSize")) return false;
    return words.has("%") || words.has("& 1") || words.has("[");
}

std::optional<Finding> divergence_note(const Launch& launch, const LaunchReport& report) {
    const LineCounts* worst = nullptr;
    const u64 least = std::max<u64>(report.counts.branches / (2 * least_share_wasted), launch.machine().warp_size / 2);
    for (const LineCounts& line : report.lines) {
        const u64 split = line.counts.divergent_branches;
        if (split >= least && 2 * split >= line.counts.branches &&
            (worst == nullptr || split > worst->counts.divergent_branches))
            worst = &line;
    }
    if (worst == nullptr) return std::nullopt;
    const Excerpt code = code_at(launch, worst->where);
    const Excerpt condition = code.within(code.find("("));
    if (!splits_by_pattern_or_data(condition)) return std::nullopt;
    return Finding{
        .kind = FindingKind::divergence,
        .where = worst->where,
        .message = fmt::format("A warp splits at this branch {} out of {}. It then runs one side after the other, with "
                               "the rest of its lanes idle.",
                               counted(worst->counts.divergent_branches, "time"), with_commas(worst->counts.branches)),
        .advice = condition.has("[") ? "The data decides the way. If the sides are long, sort or group the data so "
                                       "that neighbouring threads agree."
                                     : "The condition tells neighbouring threads apart. Give the work to consecutive "
                                       "threads instead, so that whole warps go one way."};
}

class SpeedNotes final : public Analysis {
public:
    void end_launch(const Launch& launch, const LaunchReport& counts, Findings& findings) override {
        if (!counts.finished || findings.launch_has_errors()) return;
        if (const auto line = most_wasteful(launch, counts, &Counts::global_load, &Counts::global_store);
            line && is_new(FindingKind::uncoalesced, line->where))
            add(launch, uncoalesced_note(launch, *line), findings);
        if (const auto line = most_wasteful(launch, counts, &Counts::shared_load, &Counts::shared_store);
            line && is_new(FindingKind::bank_conflict, line->where))
            add(launch, bank_conflict_note(launch, *line), findings);
        // Judging a branch reads the source, which is too slow to do at every launch of a kernel.
        if (counts.counts.divergent_branches == 0 || !judged_.insert(launch.kernel).second) return;
        if (std::optional<Finding> note = divergence_note(launch, counts);
            note && is_new(FindingKind::divergence, note->where))
            add(launch, std::move(*note), findings);
    }

private:
    bool is_new(FindingKind kind, const SourceLine& where) {
        std::set<SourceLine>& lines = noted_[kind];
        return lines.size() < most_notes_of_a_kind && lines.insert(where).second;
    }

    static void add(const Launch& launch, Finding note, Findings& findings) {
        note.severity = Severity::note;
        note.kernel = launch.kernel->name;
        findings.add(std::move(note));
    }

    std::map<FindingKind, std::set<SourceLine>> noted_;
    std::set<const Kernel*> judged_;
};

}  // namespace

std::unique_ptr<Analysis> make_speed_notes(const GlobalMemory& /*memory*/) {
    return std::make_unique<SpeedNotes>();
}

}  // namespace warpchalk
