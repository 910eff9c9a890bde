#include "scenarios/scenario/run_scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "scenarios/scenario/encode.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/host_measures.hpp"
#include "sim/base/nearest.hpp"
#include "sim/inspect/arrays.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"
#include "sim/replay/step_requests.hpp"

namespace warpchalk {
namespace {

// Which accesses a measure is about.
struct AccessSelection {
    const Measure& measure;
    std::optional<u64> block, warp, thread, line;
    u64 skip = 0;
};

class AccessTally {
public:
    explicit AccessTally(const AccessSelection& selection) : selection_(selection) {}

    // False once it has seen enough. The requests of one instruction make one access.
    bool see(const Step& step, const WarpView& warp) {
        if (selection_.measure.subject != Measure::Subject::accesses && first_ && *first_ != step.position)
            return false;
        if (!step.access || !is_wanted(step)) return true;
        const LaneMask lanes = wanted_lanes(step, warp);
        if (lanes == 0) return true;
        if (std::exchange(latest_match_, step.position) != step.position) ++matches_;
        if (matches_ > selection_.skip) add(step, warp, lanes);
        return true;
    }

    u64 threads() const { return threads_.size(); }
    std::optional<Position> shown_at() const {
        return selection_.measure.field == "overruns" && first_overrun_ ? first_overrun_ : first_;
    }

    Value result(const std::vector<std::string>& buffers) const {
        const auto& field = selection_.measure.field;
        check_something_matched(buffers);
        if (field == "index") return index_;
        if (field == "stride") {
            if (first_addresses_.size() < 2) throw ValueError("a stride takes an access by two lanes or more");
            return static_cast<s64>(first_addresses_[1] - first_addresses_[0]);
        }
        if (field == "used")
            return moved_ == 0 ? 0.0 : 100.0 * static_cast<f64>(global_.bytes) / static_cast<f64>(moved_);
        const std::map<std::string_view, u64> counts{{"requests", global_.requests + shared_.requests},
                                                     {"sectors", global_.transactions},
                                                     {"lines", global_.lines},
                                                     {"passes", shared_.transactions},
                                                     {"ideal", global_.ideal + shared_.ideal},
                                                     {"bytes", global_.bytes},
                                                     {"lanes", lanes_},
                                                     {"threads", threads_.size()},
                                                     {"overruns", overruns_.size()},
                                                     {"elements", elements_.size()}};
        return static_cast<s64>(counts.at(field));
    }

private:
    bool is_wanted(const Step& step) const {
        const auto allows = [](const auto& wanted, auto value) { return !wanted || *wanted == value; };
        return step.is_access_step && allows(selection_.measure.kind, step.access->request.kind) &&
               allows(selection_.block, step.name.block) && allows(selection_.warp, step.name.warp) &&
               allows(selection_.line, step.where->line);
    }

    const inspect::Array& array_of(const Region& region, const WarpView& warp) {
        const auto [place, is_new] = arrays_.try_emplace({warp.launch().index, region.space, region.id});
        if (is_new) place->second = inspect::describe_array(warp, region);
        return place->second;
    }

    // An array answers to its name in the kernel, and to its name in the scenario.
    bool has_wanted_name(const std::optional<Region>& region, const WarpView& warp) {
        const std::string& name = selection_.measure.name;
        if (name.empty() || !region) return name.empty();
        return array_of(*region, warp).name == name ||
               (region->space == Space::global && warp.allocation(region->id).name == name);
    }

    LaneMask wanted_lanes(const Step& step, const WarpView& warp) {
        LaneMask lanes = 0;
        for (const u32 lane : Lanes{step.access->request.lanes | step.access->faulted}) {
            if (selection_.thread && warp.thread(lane).thread != *selection_.thread) continue;
            if (has_wanted_name(step.access->regions[lane], warp)) lanes |= lane_bit(lane);
        }
        return lanes;
    }

    void add(const Step& step, const WarpView& warp, LaneMask lanes) {
        const StepAccess& access = *step.access;
        const AccessCost& cost = access.cost;
        Traffic& traffic = access.space == Space::shared ? shared_ : global_;
        traffic += {.requests = 1,
                    .transactions = cost.transactions,
                    .ideal = cost.ideal,
                    .lines = cost.lines,
                    .bytes = cost.bytes};
        lacks_cost_ = lacks_cost_ || !has_known_cost(access);
        moved_ = global_.transactions * step.launch->machine().sector_bytes;
        for (const u32 lane : Lanes{lanes}) {
            const Address address = access.request.addresses[lane];
            const auto& region = access.regions[lane];
            const s64 index =
                region ? inspect::element_index(array_of(*region, warp), address, access.request.width) : 0;
            if (threads_.empty()) index_ = index;
            if (!first_) first_addresses_.push_back(address);
            ++lanes_;
            threads_.insert(warp.thread(lane));
            if (region) add_elements(array_of(*region, warp), region->begin, address, access.request.width);
            if (has_lane(access.faulted, lane)) overruns_.insert(warp.thread(lane));
        }
        if (!first_) first_ = step.position;
        if (!first_overrun_ && !overruns_.empty()) first_overrun_ = step.position;
    }

    void add_elements(const inspect::Array& array, Address begin, Address address, u32 width) {
        const s64 last = inspect::element_index(array, address + width - 1, width);
        for (s64 index = inspect::element_index(array, address, width); index <= last; ++index)
            elements_.emplace(begin, index);
    }

    // A mistyped array must not count as 0.
    void check_something_matched(std::vector<std::string> names) const {
        const Measure& measure = selection_.measure;
        const bool is_global = measure.field == "sectors" || measure.field == "lines" || measure.field == "bytes" ||
                               measure.field == "used";
        if (lacks_cost_ &&
            (is_global || measure.field == "passes" || measure.field == "ideal" || measure.field == "requests"))
            throw ValueError(
                fmt::format(".{} is not known for a bulk copy, or a copy of part of a piece", measure.field));
        if (first_ && is_global && global_.requests == 0) throw ValueError("only global memory has ." + measure.field);
        if (first_ && measure.field == "passes" && shared_.requests == 0)
            throw ValueError("only shared memory has .passes");
        if (first_) return;
        if (!measure.name.empty() && std::ranges::count(names, measure.name) == 0)
            throw ValueError(fmt::format("there is no array '{}'. {}", measure.name, suggestion(measure.name, names)));
        if (measure.subject == Measure::Subject::first_access || measure.field == "index")
            throw ValueError("the run makes no such access");
    }

    const AccessSelection& selection_;
    std::map<std::tuple<u32, Space, u32>, inspect::Array> arrays_;
    u64 matches_ = 0;
    Position latest_match_ = 0;
    bool lacks_cost_ = false;
    Traffic global_;
    Traffic shared_;
    u64 moved_ = 0;
    u64 lanes_ = 0;
    s64 index_ = 0;
    std::vector<Address> first_addresses_;
    std::set<ThreadId> threads_;
    std::set<ThreadId> overruns_;
    std::set<std::pair<Address, s64>> elements_;
    std::optional<Position> first_;
    std::optional<Position> first_overrun_;
};

std::vector<std::string> array_names_in(const Replay& replay) {
    std::set<std::string> names;
    for (const Allocation& allocation : replay.allocations()) names.insert(allocation.name);
    for (const LaunchSpan& span : replay.launches()) {
        for (const inspect::Array& array : inspect::launch_arrays(*span.launch, replay.allocations()))
            names.insert(array.name);
        for (const inspect::Array& array : inspect::shared_arrays(*span.launch)) names.insert(array.name);
    }
    return {names.begin(), names.end()};
}

}  // namespace

Value RunScope::look_up(const ExpressionNode& node) {
    if (const std::optional<Measure> measure = read_measure(node)) {
        if (measure->subject == Measure::Subject::estimate) {
            if (!optimised_) throw ValueError("estimate() is for predictions and budgets");
            if (measure->field == printed_field) {
                if (!printed_) throw ValueError("estimate().printed is for predictions");
                return last_number_printed(printed_());
            }
            return measure_estimate(measure->field, filter(*measure, "launch"), optimised_());
        }
        if (measure->subject == Measure::Subject::launch) return of_launch(*measure);
        if (measure->subject == Measure::Subject::output) return measure_output(*measure, replay_.recording());
        if (measure->subject == Measure::Subject::calls) return measure_calls(*measure, replay_.recording());
        return measure->subject == Measure::Subject::findings ? of_findings(*measure) : of_accesses(*measure);
    }
    Value value = host_.look_up(node);
    return std::holds_alternative<BufferPointer>(value) ? contents(node.word) : value;
}

Value RunScope::contents(const std::string& buffer) {
    replay_.seek(replay_.end());
    const auto is_it = [&](const Allocation& made) {
        return made.kind == AllocationKind::device && made.name == buffer;
    };
    const Allocation& allocation = *std::ranges::find_if(replay_.allocations(), is_it);
    inspect::ElementType type = inspect::describe_allocation(allocation).element;
    for (const LaunchSpan& span : replay_.launches()) {
        for (const inspect::Array& array : inspect::launch_arrays(*span.launch, replay_.allocations())) {
            if (type.size == 0 && array.begin == allocation.address) type = array.element;
        }
    }
    std::vector<std::byte> bytes(allocation.size);
    if (type.size == 0 || (!bytes.empty() && !replay_.read(allocation.address, bytes)))
        throw ValueError(fmt::format("the contents of {} cannot be read as numbers", buffer));
    return std::make_shared<const std::vector<f64>>(decode_numbers(type, bytes));
}

void RunScope::play(Span steps, std::optional<AccessKind> kind, const Replay::Visitor& visitor) {
    if (player_) return player_(steps, kind, visitor);
    replay_.play(steps, [&](const Step& step, const WarpView& warp) { return visit_requests(step, warp, visitor); });
}

Value RunScope::of_accesses(const Measure& measure) {
    const AccessSelection selection{measure,
                                    filter(measure, "block"),
                                    filter(measure, "warp"),
                                    filter(measure, "thread"),
                                    filter(measure, "line"),
                                    filter(measure, "skip").value_or(0)};
    const std::optional<u64> launch = filter(measure, "launch");
    AccessTally tally(selection);
    play(launch ? launch_numbered(*launch).steps : Span{0, replay_.end()}, measure.kind,
         std::bind_front(&AccessTally::see, &tally));
    if (!shown_at_) shown_at_ = tally.shown_at();
    return tally.result(array_names_in(replay_));
}

Value RunScope::of_launch(const Measure& measure) {
    const LaunchSpan& span = launch_numbered(filter(measure, "launch").value_or(0));
    const Launch& launch = *span.launch;
    const Counts& counts = replay_.report().launches.at(launch.index).counts;
    const u64 threads = launch.grid.count() * launch.block.count();
    if (measure.field == "idle") {
        const Measure any{.subject = Measure::Subject::accesses};
        const AccessSelection selection{any};
        AccessTally tally(selection);
        play(span.steps, any.kind, std::bind_front(&AccessTally::see, &tally));
        return static_cast<s64>(threads - tally.threads());
    }
    const u64 shared_bytes = u64{launch.kernel->static_shared_bytes} + launch.dynamic_shared_bytes;
    const auto is_child = [&](const LaunchReport& other) { return other.parent == launch.index; };
    const std::map<std::string_view, u64> fields{
        {"resident",
         residency_of(launch.machine(), launch.block.count(), shared_bytes, registers_of(*launch.kernel)).blocks()},
        {"children", static_cast<u64>(std::ranges::count_if(replay_.report().launches, is_child))},
        {"blocks", launch.grid.count()},
        {"warps", launch.grid.count() * launch.machine().warps_in(launch.block)},
        {"threads", threads},
        {"branches", counts.branches},
        {"divergent_branches", counts.divergent_branches}};
    return static_cast<s64>(fields.at(measure.field));
}

Value RunScope::of_findings(const Measure& measure) {
    u64 count = 0;
    u64 threads = 0;
    for (const Finding& finding : replay_.report().findings) {
        if (measure.name.empty() ? finding.severity != Severity::error : name_of(finding.kind) != measure.name)
            continue;
        if (count++ == 0) threads = finding.thread_count;
        if (!shown_at_ && finding.step) shown_at_ = replay_.find(*finding.step);
    }
    return static_cast<s64>(measure.field == "count" ? count : threads);
}

std::optional<u64> RunScope::filter(const Measure& measure, std::string_view name) {
    const auto found = measure.filters.find(name);
    if (found == measure.filters.end()) return std::nullopt;
    const s64 value = as_integer(evaluate(*found->second, host_));
    if (value < 0) throw ValueError(fmt::format("{} must be 0 or more, not {}", name, value));
    return static_cast<u64>(value);
}

const LaunchSpan& RunScope::launch_numbered(u64 number) const {
    if (number < replay_.launches().size()) return replay_.launches()[number];
    throw ValueError(
        fmt::format("there is no launch {}: the run has {}, counted from 0", number, replay_.launches().size()));
}

}  // namespace warpchalk
