#include "sim/replay/witness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "sim/analysis/common/array_words.hpp"
#include "sim/device/runner.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/model/machine.hpp"
#include "sim/model/settings_overrides.hpp"
#include "sim/replay/stream_witness.hpp"

namespace warpchalk {
namespace {

// Counted in warp instructions and not in seconds, so that the same witness is found on every computer.
constexpr u64 witness_budget = 100'000'000;
constexpr u64 shuffles_tried = 12;

// A recording as it runs with other settings, and without the checks that cost time.
class Rerun {
public:
    Rerun(const Recording& recording, const Settings& settings, RunControl control)
        : events_(recording.events),
          runner_(SettingsOverrides{.checks = Checks::bounds}.over(settings), std::move(control)) {
        runner_.set_hooks(
            {.on_launch = [this](const std::shared_ptr<const Launch>& launch) { launches_.push_back(launch); }});
    }

    // Up to the host's next launch, which is not yet made. False if there is none.
    bool go_to_launch() {
        for (; !events_.empty(); events_ = events_.subspan(1)) {
            if (std::holds_alternative<host::LaunchKernel>(events_.front().action)) return true;
            if (ends_run(runner_.apply(events_.front()))) break;
        }
        return false;
    }
    // With its children. False if it does not finish.
    bool launch() {
        launches_.clear();
        const Outcome outcome = runner_.apply(events_.front());
        events_ = events_.subspan(1);
        return !ends_run(outcome) && !launches_.empty();
    }

    // The host's latest launch, and then its children.
    const std::vector<std::shared_ptr<const Launch>>& launches() const { return launches_; }
    const GlobalMemory& memory() const { return runner_.device().memory(); }

private:
    std::span<const HostEvent> events_;
    Runner runner_;
    std::vector<std::shared_ptr<const Launch>> launches_;
};

// The number, or the field of a record, that a byte belongs to.
struct WatchedScalar {
    inspect::Array array;
    Address address = 0;
    u32 width = 0;

    WatchedScalar(inspect::Array whole, Address byte)
        : array(std::move(whole)), width(inspect::type_at(array, byte, 1).size) {
        if (!std::has_single_bit(width) || width > sizeof(u64))
            width = array.bytes % sizeof(u32) == 0 ? sizeof(u32) : 1;
        address = byte - byte % width;
    }

    std::string name() const { return inspect::element_name(array, address, width); }
    // Empty if it is not in memory.
    std::string value(const GlobalMemory& memory) const {
        std::vector<std::byte> bytes(width);
        return memory.read(address, bytes) ? inspect::value_text(array, address, bytes) : std::string();
    }
};

// "tile[2][3].x" gives the index of tile[2][3], counted through all dimensions.
s64 subscripts_index(const inspect::Array& array, std::string_view text) {
    u64 index = 0;
    for (std::size_t level = 0; text.starts_with('['); ++level) {
        s64 subscript = 0;
        std::from_chars(text.data() + 1, text.data() + text.size(), subscript);
        index = index * (level < array.extents.size() ? array.extents[level] : 1) + static_cast<u64>(subscript);
        text.remove_prefix(std::min(text.find(']'), text.size() - 1) + 1);
    }
    return static_cast<s64>(index);
}

// By the kernel's names for them, and then by the host's.
std::vector<inspect::Array> watchable_arrays(const Launch& launch, const GlobalMemory& memory) {
    const std::vector<inspect::Array> of_host = inspect::launch_arrays(launch, memory.allocations());
    std::vector<inspect::Array> arrays;
    arrays.reserve(2 * of_host.size());
    for (const inspect::Array& array : of_host)
        arrays.push_back(array_in(launch, {array.space, array.begin, array.bytes, array.id}, memory));
    arrays.insert(arrays.end(), of_host.begin(), of_host.end());
    return arrays;
}

std::optional<WatchedScalar> scalar_named(std::span<const inspect::Array> arrays, std::string_view name) {
    for (const inspect::Array& array : arrays) {
        if (array.name.empty() || name.substr(0, name.find_first_of("[.")) != array.name) continue;
        const u32 size = array.element_size(array.bytes % sizeof(u32) == 0 ? sizeof(u32) : 1);
        const Address element =
            array.origin + static_cast<u64>(subscripts_index(array, name.substr(array.name.size()))) * size;
        for (u32 byte = 0; byte < size && element + byte - array.begin < array.bytes; ++byte)
            if (WatchedScalar scalar(array, element + byte); scalar.name() == name) return scalar;
    }
    return std::nullopt;
}

// The launch's own arrays come first, since they have the names that the reader knows.
std::optional<WatchedScalar> first_difference(const Launch& launch, const GlobalMemory& one,
                                              const GlobalMemory& other) {
    const std::vector<Allocation>& allocations = one.allocations();
    std::vector<u32> ids;
    for (const inspect::Array& array : inspect::launch_arrays(launch, allocations)) ids.push_back(array.id);
    for (u32 id = 0; id < allocations.size(); ++id) ids.push_back(id);
    for (const u32 id : ids) {
        const Allocation& allocation = allocations[id];
        // Which thread gets which part of the heap depends on the schedule, race or none.
        if (allocation.freed || allocation.kind == AllocationKind::heap) continue;
        const std::optional<Region> twin = other.region_holding(allocation.address, allocation.size);
        if (!twin) continue;
        const std::span bytes(one.bytes_of(id)->data(), allocation.size);
        const auto differing = std::mismatch(bytes.begin(), bytes.end(), other.bytes_of(twin->id)->data()).first;
        if (differing == bytes.end()) continue;
        const Region region{Space::global, allocation.address, allocation.size, id};
        return WatchedScalar(array_in(launch, region, one),
                             allocation.address + static_cast<u64>(differing - bytes.begin()));
    }
    return std::nullopt;
}

// Its own comes first. Those that split warps come before the shuffles, since they differ most from the others.
std::vector<Settings> settings_to_try(const Settings& own) {
    std::vector<Settings> tries{own};
    const auto add = [&](Schedule schedule, u64 seed) {
        Settings settings = own;
        settings.schedule = schedule;
        settings.seed = seed;
        settings.turns.clear();
        if (settings != own) tries.push_back(settings);
    };
    for (const Schedule schedule :
         {Schedule::in_order, Schedule::round_robin, Schedule::thread_by_thread, Schedule::reversed})
        add(schedule, own.seed);
    for (u64 seed = 1; seed <= shuffles_tried; ++seed) add(Schedule::shuffled, seed);
    return tries;
}

class WitnessSearch {
public:
    WitnessSearch(const Recording& recording, const RunControl& control, const Report& report, u32 launch)
        : recording_(recording), control_(control), launch_(launch) {
        for (const LaunchReport& earlier : std::span(report.launches).first(launch + 1)) {
            instructions_ += earlier.instructions;
            if (!earlier.parent) ++host_launches_;
        }
    }

    WitnessSearchResult search() const {
        const std::vector<Settings> tries = settings_to_try(recording_.settings);
        Rerun baseline(recording_, tries[0], control_);
        const std::optional<u64> start = approach(baseline);
        WitnessSearchResult witness;
        if (!start || !baseline.launch()) return witness;
        const Launch& launch = *baseline.launches().at(launch_ - baseline.launches()[0]->index);

        u64 spent = 0;
        for (const Settings& settings : std::span(tries).subspan(1)) {
            const u64 cost =
                instructions_ * (settings.schedule >= Schedule::thread_by_thread ? launch.machine().warp_size : 1);
            if (witness.schedules_tried > 1 && spent + cost > witness_budget) continue;
            if (control_.interrupt != nullptr && *control_.interrupt) break;
            spent += cost;
            ++witness.schedules_tried;
            Rerun rerun(recording_, settings, control_);
            // If memory differs before the launch, a difference after it says nothing of this race.
            if (approach(rerun) != start || !rerun.launch()) continue;
            const std::optional<WatchedScalar> scalar = first_difference(launch, baseline.memory(), rerun.memory());
            if (!scalar) continue;
            witness.found = {{tries[0], settings},
                             {scalar->value(baseline.memory()), scalar->value(rerun.memory())},
                             scalar->name(),
                             scalar_named(watchable_arrays(launch, baseline.memory()), scalar->name()).has_value(),
                             scalar->array,
                             scalar->address,
                             scalar->width};
            break;
        }
        return witness;
    }

private:
    // Goes to just before the host's launch that leads to the race, and gives a digest of the memory there.
    std::optional<u64> approach(Rerun& rerun) const {
        for (u32 made = 1; made < host_launches_; ++made)
            if (!rerun.go_to_launch() || !rerun.launch()) return std::nullopt;
        return rerun.go_to_launch() ? std::optional(rerun.memory().digest()) : std::nullopt;
    }

    const Recording& recording_;
    const RunControl& control_;
    u32 launch_;
    u32 host_launches_ = 0;
    u64 instructions_ = 0;
};

Witness reported_witness(const WitnessSearchResult& result, const WitnessCommand& command) {
    Witness witness{result.schedules_tried};
    if (!result.found) return witness;
    const Disagreement& found = *result.found;
    witness.element = found.element;
    for (std::size_t i = 0; i < found.settings.size(); ++i) {
        const Settings& settings = found.settings[i];
        witness.runs.push_back({std::string(name_of(settings.schedule)), settings.seed, found.values[i],
                                command(settings, found.can_be_watched ? found.element : "")});
    }
    return witness;
}

}  // namespace

bool can_have_witness(const Finding& finding) {
    return finding.kind == FindingKind::race && finding.severity == Severity::error && finding.step &&
           !finding.missing_wait;
}

WitnessSearchResult search_for_witness(const Recording& recording, const RunControl& control, const Report& report,
                                       u32 launch) {
    if (!report.launches.at(launch).finished) return {.schedules_tried = 0};
    return WitnessSearch(recording, control, report, launch).search();
}

void find_witnesses(const Recording& recording, const RunControl& control, const WitnessCommand& command,
                    Report& report) {
    std::map<u32, Witness> by_launch;
    for (Finding& finding : report.findings) {
        if (finding.missing_wait) finding.witness = witness_of_missing_wait(recording, control, finding);
        if (!can_have_witness(finding)) continue;
        const u32 launch = finding.step->launch;
        const auto [place, added] = by_launch.try_emplace(launch);
        if (added) place->second = reported_witness(search_for_witness(recording, control, report, launch), command);
        finding.witness = place->second;
    }
}

std::vector<std::string> watch_elements(const Recording& recording, const RunControl& control,
                                        const std::vector<std::string>& elements) {
    std::vector<std::string> sentences;
    std::map<std::string, std::string> latest;
    Rerun rerun(recording, recording.settings, control);
    while (rerun.go_to_launch() && rerun.launch()) {
        for (const std::shared_ptr<const Launch>& launch : rerun.launches()) {
            const std::vector<inspect::Array> arrays = watchable_arrays(*launch, rerun.memory());
            for (const std::string& element : elements) {
                const std::optional<WatchedScalar> scalar = scalar_named(arrays, element);
                const std::string value = scalar ? scalar->value(rerun.memory()) : std::string();
                if (value.empty() || std::exchange(latest[element], value) == value) continue;
                sentences.push_back(fmt::format("After launch {} ({}), {} = {}.", launch->index + 1,
                                                launch->kernel->name, element, value));
            }
        }
    }
    for (const std::string& element : elements)
        if (!latest.contains(element))
            sentences.push_back(
                fmt::format("No kernel that finished has an element {}. Name one number in global memory as a kernel "
                            "does, such as out[3] or p[0].x.",
                            element));
    return sentences;
}

}  // namespace warpchalk
