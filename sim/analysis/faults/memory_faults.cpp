// Words the accesses that the memory refused: out of bounds, misaligned, freed, or at a host address.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/analysis/faults/overrun_causes.hpp"
#include "sim/analysis/faults/stray_pointers.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_accesses_of_a_line = 4;
constexpr std::size_t most_lanes_sampled = 64;
constexpr std::size_t most_related_faults = 3;

// The refused accesses of one line that make one kind of finding.
struct FaultyLine {
    u32 line_id = 0;
    FindingKind kind = FindingKind::out_of_bounds;
    std::vector<RefusedAccess> accesses;
    ThreadSet threads;

    const RefusedAccess& first() const { return accesses.front(); }
    RefusedAccess* find(const std::optional<Region>& region, AccessKind access_kind) {
        const auto found = std::ranges::find_if(accesses, [&](const RefusedAccess& access) {
            return access.region == region && access.kind == access_kind;
        });
        return found == accesses.end() ? nullptr : &*found;
    }
};

void sample_refused(RefusedAccess& access, const RefusedLane& lane) {
    if (access.earliest.empty()) access.lowest = access.highest = lane;
    if (access.earliest.size() < most_lanes_sampled) access.earliest.push_back(lane);
    if (lane.address < access.lowest.address) access.lowest = lane;
    if (lane.address > access.highest.address) access.highest = lane;
}

// No host has an address here, so only a wild index can have made it.
bool is_wild_index(Address address) {
    return space_of(address) != Space::global ||
           (address >= device_addresses_begin && address < shared_window + 256 * window_bytes);
}

FindingKind finding_kind_of(FaultKind fault, Address address) {
    if (fault == FaultKind::misaligned) return FindingKind::misaligned;
    if (fault == FaultKind::freed) return FindingKind::use_after_free;
    const bool stray = fault == FaultKind::not_a_function || (fault == FaultKind::unmapped && !is_wild_index(address));
    return stray ? FindingKind::host_pointer : FindingKind::out_of_bounds;
}

// `s[threadIdx.x - 1]` in thread 0 lands 2^32 elements further on, far from its array.
MemoryFault with_wrapped_index(const WarpView& warp, MemoryFault fault) {
    if (fault.kind != FaultKind::unmapped) return fault;
    const Address unwrapped = fault.request->addresses[lowest_lane(fault.lanes)] - (u64{fault.request->width} << 32);
    if (space_of(unwrapped) == Space::global) return fault;
    fault.region = warp.region_near(unwrapped);
    if (fault.region) fault.kind = FaultKind::out_of_bounds;
    return fault;
}

bool is_before_array(const RefusedAccess& access) {
    return access.region && access.address() < access.region->begin;
}

// The same threads stray again, or the same end of the same array is passed; or a pointer that was refused came as
// null.
bool is_same_bug(const FaultyLine& first, const FaultyLine& later) {
    const RefusedAccess& access = later.first();
    if (first.kind != later.kind)
        return !access.region && is_near_null(access.address()) && first.threads.includes(later.threads);
    return first.threads.includes(later.threads) ||
           std::ranges::any_of(first.accesses, [&](const RefusedAccess& known) {
               return known.region == access.region && is_before_array(known) == is_before_array(access);
           });
}

FaultWords misaligned_words(const RefusedAccess& access, const inspect::Array& array) {
    const auto excess = static_cast<u32>(access.address() % access.width);
    const std::string start = inspect::element_name(array, access.address(), array.element_size(access.width));
    FaultWords words{
        .action = fmt::format(
            "{} {} bytes at once, starting at {}. The GPU can do that only at an address that is a multiple of {}, "
            "and this one is {} past one.",
            verb_of(access.kind), access.width, start, access.width, counted(excess, "byte"))};
    words.advice = "Casting a pointer to a wider type does not make its address fit that type. ";
    if (array.space == Space::shared && array.element_size(access.width) < access.width) {
        words.advice += "If several arrays share this memory, put the one with the widest elements first.";
    } else if (array.element.size > 1 && array.element.size < access.width) {
        words.advice += fmt::format("Start only at an index that is a multiple of {}, or take the {}s one by one.",
                                    access.width / array.element.size, array.element.name);
    } else {
        words.advice += "Move the bytes with memcpy, which works at any address, or pad the data so that it lines up.";
    }
    return words;
}

FaultWords overrun_words(const Launch& launch, const RefusedAccess& access, const inspect::Array& array,
                         const std::string& action) {
    const std::string title = inspect::array_title(array);
    FaultWords words{.advice = overrun_advice(launch, access, array)};
    words.action = array.bytes == 0 ? fmt::format("{}, but {} has no room at all.", action, title)
                                    : fmt::format("{}, but {} has {}.", action, array.name.empty() ? "that" : title,
                                                  inspect::size_text(array));
    if (array.origin != array.begin)
        words.details.push_back(fmt::format("The kernel was given a pointer {} into that allocation.",
                                            counted(array.origin - array.begin, "byte")));
    const s64 first = inspect::element_index(array, access.lowest.address, access.width);
    const s64 last = inspect::element_index(array, access.highest.address, access.width);
    if (first != last && array.extents.empty())
        words.details.push_back(fmt::format("The indices that lie outside it run from {} to {}.", first, last));
    return words;
}

class MemoryFaults final : public Observer {
public:
    MemoryFaults(const Launch& launch, const GlobalMemory& memory)
        : Observer(faults), launch_(launch), memory_(memory) {}

    void on_fault(const WarpView& warp, const MemoryFault& event) override {
        const Request& request = *event.request;
        const MemoryFault fault = with_wrapped_index(warp, event);
        const u32 first_lane = lowest_lane(fault.lanes);
        FaultyLine& line = faulty_line(warp.kernel().info[warp.user_pc()].line_id,
                                       finding_kind_of(fault.kind, request.addresses[first_lane]));
        line.threads.add(warp, fault.lanes);
        RefusedAccess* access = line.find(fault.region, request.kind);
        if (access == nullptr && line.accesses.size() == most_accesses_of_a_line) return;
        if (access == nullptr)
            access = &line.accesses.emplace_back(
                RefusedAccess{Occurrence::at(warp, first_lane), fault.kind, request.kind, request.width, fault.region});
        for (const u32 lane : Lanes{fault.lanes}) sample_refused(*access, {warp.thread(lane), request.addresses[lane]});
    }

    void report(Findings& findings) {
        std::vector<FaultyLine> lines = std::move(lines_);
        std::erase_if(lines, [&](const FaultyLine& line) {
            return findings.is_silenced(line.kind, line.first().occurrence.where);
        });
        while (!lines.empty()) {
            const auto others = std::stable_partition(lines.begin() + 1, lines.end(), [&](const FaultyLine& later) {
                return is_same_bug(lines.front(), later);
            });
            report_bug({lines.begin(), others}, findings);
            lines.erase(lines.begin(), others);
        }
    }

private:
    FaultyLine& faulty_line(u32 line_id, FindingKind kind) {
        const auto found = std::ranges::find_if(
            lines_, [&](const FaultyLine& line) { return line.line_id == line_id && line.kind == kind; });
        return found != lines_.end() ? *found : lines_.emplace_back(FaultyLine{line_id, kind});
    }

    Finding worded(std::span<const FaultyLine> bug) const {
        const FaultyLine& line = bug.front();
        FaultWords words = words_for(line.first());
        Finding finding = finding_about(line.kind, launch_, line.first().occurrence, line.threads, words.action);
        finding.details = std::move(words.details);
        finding.advice = std::move(words.advice);
        add_rest_of_line(line, finding);
        add_array_places(line.first(), finding);
        for (const FaultyLine& later : bug.subspan(1, std::min(bug.size() - 1, most_related_faults))) {
            const Occurrence& occurrence = later.first().occurrence;
            finding.related.push_back(
                related_line(occurrence, fmt::format("likewise, {} {}", thread_text(launch_, occurrence.thread),
                                                     words_for(later.first()).action)));
        }
        return finding;
    }

    void report_bug(std::span<const FaultyLine> bug, Findings& findings) const {
        Finding finding = finding_about(bug.front().kind, launch_, bug.front().first().occurrence, {});
        if (findings.needs_words(finding)) finding = worded(bug);
        // A refused load gives zeros, which the kernel then works with.
        const auto loads = [](const FaultyLine& faulty) {
            return std::ranges::count(faulty.accesses, AccessKind::load, &RefusedAccess::kind) != 0;
        };
        findings.add(std::move(finding), std::ranges::any_of(bug, loads)
                                             ? std::vector{FindingKind::race, FindingKind::assertion}
                                             : std::vector<FindingKind>{});
    }

    void add_rest_of_line(const FaultyLine& line, Finding& finding) const {
        std::vector<std::string> actions;
        for (const RefusedAccess& access : std::span(line.accesses).subspan(1))
            if (access.region && access.region != line.first().region)
                actions.push_back(action_of(access, array_in(launch_, *access.region, memory_)));
        if (!actions.empty())
            finding.details.push_back(fmt::format("The line has the same fault where it {}.", listed(actions)));
    }

    void add_array_places(const RefusedAccess& access, Finding& finding) const {
        if (!access.region) {
            if (finding.kind == FindingKind::host_pointer && launch_.where.known())
                finding.related.push_back({launch_.where, "the kernel is launched here."});
            return;
        }
        const inspect::Array array = array_in(launch_, *access.region, memory_);
        if (access.fault == FaultKind::misaligned) return;
        add_allocation_site(finding, array);
        if (access.fault == FaultKind::freed && array.freed_at.known())
            finding.related.push_back({array.freed_at, "it is freed here."});
        const bool sized_by_launch = array.space == Space::shared && launch_.kernel->shared_arrays[array.id].dynamic;
        if (sized_by_launch && launch_.where.known())
            finding.related.push_back(
                {launch_.where, fmt::format("the launch gives it {}.", counted(array.bytes, "byte"))});
    }

    static std::string action_of(const RefusedAccess& access, const inspect::Array& array) {
        return fmt::format("{} {}", verb_of(access.kind), inspect::element_name(array, access.address(), access.width));
    }

    FaultWords words_for(const RefusedAccess& access) const {
        if (!access.region && access.fault == FaultKind::unmapped && is_wild_index(access.address()))
            return {
                .action = fmt::format("{} an address that is far outside every array.", verb_of(access.kind)),
                .advice = "An index so large usually comes from an overflow, or from a variable that was never set."};
        if (!access.region) return stray_pointer_words(launch_, access, memory_);
        const inspect::Array array = array_in(launch_, *access.region, memory_);
        const std::string action = action_of(access, array);
        const std::string title = inspect::array_title(array);
        if (access.fault == FaultKind::misaligned) return misaligned_words(access, array);
        if (access.fault == FaultKind::freed)
            return {.action = fmt::format("{}, but {} has been freed.", action, title),
                    .advice =
                        "A pointer keeps its value when its memory is freed, but may no longer be used. Free it after "
                        "the last kernel that needs it."};
        if (access.fault == FaultKind::read_only)
            return {
                .action = fmt::format("{}, but a kernel can only read {}.", action, title),
                .advice =
                    array.space == Space::constant
                        ? "Only the host can change `__constant__` memory. Use `__device__` for what a kernel writes."
                        : ""};
        return overrun_words(launch_, access, array, action);
    }

    const Launch& launch_;
    const GlobalMemory& memory_;
    std::vector<FaultyLine> lines_;  // In the order in which they first went wrong.
};

}  // namespace

std::unique_ptr<Analysis> make_memory_faults(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<MemoryFaults>>(memory);
}

}  // namespace warpchalk
