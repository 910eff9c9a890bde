#include "sim/analysis/race/race_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <set>
#include <variant>

#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/race/diagnosis.hpp"
#include "sim/base/text.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::race {
namespace {

using ConflictGroup = std::vector<const Conflict*>;

bool is_harmless(const Conflict& conflict) {
    return conflict.same_value || is_swap_loop_load(conflict);
}

// What is known of the cause. A copy that starts too soon is also under way during the reads that it overtakes.
int vagueness(const Conflict& conflict) {
    if (conflict.lapse.kind != Lapse::Kind::none) return static_cast<int>(conflict.lapse.kind);
    const auto overtakes = [](const Event& copy, const Event& read) {
        return copy.role.is_copy && !read.role.writes && read.instruction < copy.instruction;
    };
    const Event& earlier = conflict.earlier.event;
    const Event& later = conflict.later.event;
    return overtakes(earlier, later) || overtakes(later, earlier) ? 0 : std::numeric_limits<int>::max();
}

// The pair that shows the bug best comes first: a harmful one, the best explained, the farthest apart, a read of what
// is written.
auto showing_order(const Conflict* conflict) {
    const Event& earlier = conflict->earlier.event;
    const Event& later = conflict->later.event;
    const bool both_write = earlier.role.writes && later.role.writes;
    return std::tuple{is_harmless(*conflict),
                      both_write && later.role.is_copy,
                      vagueness(*conflict),
                      -static_cast<int>(conflict->reach()),
                      both_write,
                      std::max(earlier.pc, later.pc),
                      std::min(earlier.pc, later.pc)};
}

std::vector<ConflictGroup> grouped_by_lines(const Conflicts& conflicts, const CallPlaces& places) {
    ConflictGroup sorted;
    for (const auto& [key, conflict] : conflicts.all()) sorted.push_back(&conflict);
    std::ranges::stable_sort(sorted, {}, showing_order);
    // Two conflicts are linked by a place, or by a line at which their places part.
    using Link = std::variant<u32, SourceLine>;
    const auto links_of = [&](const Conflict& conflict) {
        const u32 one = conflict.earlier.event.role.place;
        const u32 other = conflict.later.event.role.place;
        const auto [first, second] = places.parting_lines(one, other);
        return std::array<Link, 4>{one, other, first, second};
    };
    std::map<Link, std::vector<std::size_t>> having;
    for (std::size_t i = 0; i < sorted.size(); ++i)
        for (const Link& link : links_of(*sorted[i])) having[link].push_back(i);

    std::vector<ConflictGroup> groups;
    for (const Conflict*& first : sorted) {
        if (first == nullptr) continue;
        ConflictGroup& group = groups.emplace_back(1, std::exchange(first, nullptr));
        for (std::size_t i = 0; i < group.size(); ++i) {
            std::set<std::size_t> linked;
            for (const Link& link : links_of(*group[i]))
                if (const auto found = having.extract(link))
                    linked.insert(found.mapped().begin(), found.mapped().end());
            for (const std::size_t other : linked)
                if (sorted[other] != nullptr) group.push_back(std::exchange(sorted[other], nullptr));
        }
    }
    std::ranges::stable_sort(groups, {}, [](const ConflictGroup& group) { return group.front()->later.event.pc; });
    return groups;
}

std::string_view verb_of(Role role) {
    if (role.is_copy) return role.writes ? "starts a copy to" : "starts a copy from";
    if (!role.atomic) return role.writes ? "writes" : "reads";
    if (!role.writes) return "atomically reads";
    return role.reads ? "atomically updates" : "atomically writes";
}

class RaceWording {
public:
    RaceWording(const Launch& launch, const KernelFacts& facts, const CallPlaces& places, const GlobalMemory& memory)
        : launch_(launch), facts_(facts), places_(places), memory_(memory) {}

    Finding finding(const ConflictGroup& group, const Findings& known) const {
        const Conflict& shown = *group.front();
        // It is put on the plain access, and of a read and a write on the read: there the wrong value shows.
        const auto blame = [](const Side& side) { return std::pair{!side.event.role.atomic, !side.event.role.writes}; };
        const bool blames_later = shown.lapse.is_of_copy() || blame(shown.later) >= blame(shown.earlier);
        const Side& own = blames_later ? shown.later : shown.earlier;
        const Side& other = blames_later ? shown.earlier : shown.later;

        ThreadSet threads;
        for (const Conflict* conflict : group) threads.merge(conflict->threads);
        Finding finding = finding_about(FindingKind::race, launch_, occurrence_of(own), threads);
        finding.severity = is_harmless(shown) ? Severity::note : Severity::error;
        Finding bare = finding;
        bare.related.push_back(related(other, {}));
        for (const Conflict* conflict : group)
            for (const Side* side : {&conflict->earlier, &conflict->later}) bare.related.push_back(related(*side, {}));
        if (!known.needs_words(bare)) return bare;

        const inspect::Array array = array_of(shown);
        const Evidence evidence{launch_, facts_, places_, shown, group, inspect::array_title(array)};
        finding.message = fmt::format("{} {}", opening(shown, array, own, other), participants_text(threads));
        if (!shown.same_value) finding.details.push_back(missing_order_text(evidence));
        if (const u32 count = arguments_into(shown.region); count > 1)
            finding.details.push_back(
                fmt::format("{} of the kernel's arguments point into this one array.", count == 2 ? "Two" : "Several"));
        // A cure is told from which lines race.
        finding.advice =
            finding.where.known()
                ? cure_text(evidence)
                : "The kernel has no line information. Build it with -lineinfo to see where these are, and a cure.";
        finding.related.push_back(related(other, "the other access: " + action(other, array) + "."));
        if (const u32 place = shown.lapse.place; place != CallPlaces::nowhere)
            finding.related.push_back({.where = places_.lines(place).front(),
                                       .message = std::string(lapse_words(shown.lapse.kind).at_place),
                                       .callers = places_.callers(place)});
        add_other_lines(group, finding);
        return finding;
    }

private:
    inspect::Array array_of(const Conflict& conflict) const { return array_in(launch_, conflict.region, memory_); }

    Occurrence occurrence_of(const Side& side) const {
        const Event& event = side.event;
        return {launch_.thread(event.block, event.warp, side.lane),
                {launch_.index, event.block, event.warp, event.instruction},
                launch_.kernel->info[event.pc].where,
                places_.callers(event.role.place)};
    }

    RelatedLine related(const Side& side, std::string message) const {
        return related_line(occurrence_of(side), std::move(message));
    }

    std::string action(const Side& side, const inspect::Array& array) const {
        return fmt::format("{} {} {}", thread_text(launch_, occurrence_of(side).thread), verb_of(side.event.role),
                           inspect::element_name(array, side.address, side.event.width));
    }

    std::string place_of(const Side& side, const Side& from) const {
        const SourceLine where = occurrence_of(side).where;
        if (!where.known() && occurrence_of(from).where.known()) return "in library code";
        if (!where.known())
            return side.event.pc == from.event.pc ? "by the same instruction" : "by another instruction";
        const auto [own, others] = places_.parting_lines(side.event.role.place, from.event.role.place);
        if (places_.lines(side.event.role.place).front() == places_.lines(from.event.role.place).front())
            return own == others ? "on the same line" : fmt::format("in the call on line {}", own.line);
        if (where.file == occurrence_of(from).where.file) return fmt::format("on line {}", where.line);
        return fmt::format("at {}:{}", where.file, where.line);
    }

    std::string opening(const Conflict& shown, const inspect::Array& array, const Side& own, const Side& other) const {
        const std::string who = capitalised(action(own, array));
        const std::string rival = thread_text(launch_, occurrence_of(other).thread);
        if (shown.same_value) {
            const std::string value =
                inspect::value_text(array, shown.later.address, {shown.value.data(), shown.later.event.width});
            return fmt::format(
                "{}, and so does {} {}, in no fixed order. Both write {}, so the result is the same either way.", who,
                rival, place_of(other, own), value);
        }
        const bool same_bytes = own.address == other.address && own.event.width == other.event.width;
        const std::string object = same_bytes ? "it" : inspect::element_name(array, other.address, other.event.width);
        if (shown.lapse.is_of_copy())
            return fmt::format("{}, while the asynchronous copy that {} started {} may still be {} {}.{}", who,
                               occurrence_of(own).thread == occurrence_of(other).thread ? "it" : rival,
                               place_of(other, own), other.event.role.writes ? "writing" : "reading", object,
                               !own.event.role.writes    ? " The read may get the old value or the new one."
                               : other.event.role.writes ? " Either value may be the one that stays."
                                                         : " The copy may get the old value or the new one.");
        const std::string_view outcome = is_harmless(shown)       ? ""
                                         : !own.event.role.writes ? " The read may get the old value or the new one."
                                         : own.event.role.reads || other.event.role.reads
                                             ? " Either may come first."
                                             : " Either value may be the one that stays.";
        return fmt::format("{}, and {} {} {} {}, in no fixed order.{}", who, rival, verb_of(other.event.role), object,
                           place_of(other, own), outcome);
    }

    // An access that others stand in for is not remembered, so its thread may go uncounted.
    std::string participants_text(const ThreadSet& threads) const {
        const u64 count = threads.count();
        if (count == 1) return "No other thread takes part.";
        if (count == launch_.grid.count() * launch_.block.count())
            return count == 2 ? "Both threads take part."
                              : fmt::format("All {} threads take part.", with_commas(count));
        return fmt::format("At least {} threads take part: {}.", with_commas(count), threads_text(launch_, threads));
    }

    u32 arguments_into(const Region& region) const {
        return static_cast<u32>(
            std::ranges::count_if(launch_.kernel->parameters, [&](const KernelParameter& parameter) {
                Address pointer = 0;
                if (parameter.size == sizeof pointer)
                    std::memcpy(&pointer, launch_.arguments.data() + parameter.offset, sizeof pointer);
                return region.holds(pointer, 1);
            }));
    }

    void add_other_lines(const ConflictGroup& group, Finding& finding) const {
        constexpr std::size_t most_with_repeats = 3;  // A helper function may have many calls.
        std::set<u32> named{group.front()->earlier.event.role.place, group.front()->later.event.role.place};
        for (const Conflict* conflict : group) {
            for (const auto& [side, rival] :
                 {std::pair{&conflict->earlier, &conflict->later}, {&conflict->later, &conflict->earlier}}) {
                if (!named.insert(side->event.role.place).second) continue;
                const SourceLine where = occurrence_of(*side).where;
                const bool is_named =
                    where == finding.where || std::ranges::count(finding.related, where, &RelatedLine::where) != 0;
                if (is_named && finding.related.size() >= most_with_repeats) continue;
                finding.related.push_back(
                    related(*side, fmt::format("likewise, {}, which {} {} {}.", action(*side, array_of(*conflict)),
                                               thread_text(launch_, occurrence_of(*rival).thread),
                                               verb_of(rival->event.role), place_of(*rival, *side))));
            }
        }
    }

    const Launch& launch_;
    const KernelFacts& facts_;
    const CallPlaces& places_;
    const GlobalMemory& memory_;
};

}  // namespace

std::vector<Finding> race_findings(const Launch& launch, const KernelFacts& facts, const CallPlaces& places,
                                   const GlobalMemory& memory, const Conflicts& conflicts, const Findings& known) {
    const RaceWording wording(launch, facts, places, memory);
    std::vector<Finding> findings;
    for (const ConflictGroup& group : grouped_by_lines(conflicts, places))
        findings.push_back(wording.finding(group, known));
    return findings;
}

}  // namespace warpchalk::race
