// Walks a recording on the simulator, and sets each launch beside what the GPU made of it.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/compare/differences.hpp"
#include "sim/device/runner.hpp"
#include "sim/model/estimate_sum.hpp"

namespace warpchalk::compare {
namespace {

std::string why_run_ended(const Report& report) {
    if (!report.unsupported.empty()) return "The simulator cannot go on: " + report.unsupported;
    if (report.interrupted) return "The run was interrupted.";
    if (!report.unchecked.empty())
        return fmt::format("{} did not end in time, so it is not sent to a GPU, which it could hang.",
                           report.launches.back().kernel);
    return fmt::format("{} has a no-progress finding, so it is not sent to a GPU, which it could hang.",
                       report.launches.back().kernel);
}

std::vector<std::string_view> sorted_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) lines.push_back(take_line(text));
    std::ranges::sort(lines);
    return lines;
}

// A GPU prints a warp's lines piece by piece, so only the characters can be expected to be the same.
bool is_same_text_reordered(std::string a, std::string b) {
    std::ranges::sort(a);
    std::ranges::sort(b);
    return a == b;
}

// Text has no types to judge closeness by, so whatever could change a number excuses it.
Cause cause_of_other_text(const Circumstances& known, std::string_view text) {
    if (known.reported) return *known.reported;
    if (known.traits.approximates) return Cause::approximate;
    if (known.traits.has_atomics) return Cause::atomics;
    if (known.traits.reads_clock_or_place) return Cause::order;
    if (text.find("0x") != std::string_view::npos) return Cause::address;
    return known.traits.may_fuse ? Cause::fused : Cause::unexplained;
}

bool calls_driver_code(const Kernel& kernel) {
    return std::ranges::any_of(
        kernel.info, [](const OpInfo& op) { return op.operation == Operation::call && op.kind == OpKind::compute; });
}

void apply_patches(std::vector<std::byte>& bytes, std::span<const Patch> patches, u32 allocation) {
    for (const Patch& patch : patches)
        if (patch.allocation == allocation) std::ranges::copy(patch.bytes, bytes.data() + patch.offset);
}

class Judge {
public:
    Judge(const Recording& recording, const RunControl& control)
        : settings_(with_all_checks(recording.settings)),
          control_(capturing_output(control)),
          runner_(settings_, control_) {}

    Runner& runner() { return runner_; }

    // Empty if the launch ends the run.
    std::optional<LaunchComparison> compare_launch(const HostEvent& event, const GpuLaunch& real) {
        Device& device = runner_.device();
        const std::vector<Allocation> allocations = comparable_allocations(device.memory().allocations());
        require_fit(real, allocations);
        std::vector<std::vector<std::byte>> before(allocations.size());
        std::ranges::transform(allocations, before.begin(), [&](const Allocation& each) { return contents(each); });
        const Evidence evidence(device, device.snapshot(), event, settings_, control_);
        printed_.clear();
        const Outcome outcome = runner_.apply(event);
        if (ends_run(outcome)) return std::nullopt;

        const Launch launch = launch_of(std::get<host::LaunchKernel>(event.action));
        LaunchComparison result{.text = inspect::launch_text(launch, device.memory().allocations()),
                                .microseconds = real.microseconds,
                                .calls_driver = launch.cooperative || calls_driver_code(*launch.kernel)};
        compare_endings(outcome, real.error, result);
        if (!real.error.empty()) return result;
        std::vector<ArrayVersions> changed;
        for (u32 number = 0; number < allocations.size(); ++number) {
            result.bytes_compared += before[number].size();
            if (auto versions = versions_of(launch, allocations[number], number, std::move(before[number]), real))
                changed.push_back(std::move(*versions));
        }
        compare_arrays(changed, evidence, result);
        compare_printed(real.printed, evidence, result);
        return result;
    }

private:
    static Settings with_all_checks(Settings settings) {
        settings.checks = Checks::all;
        return settings;
    }

    RunControl capturing_output(RunControl control) {
        control.on_output = [this](std::string_view text) { printed_ += text; };
        return control;
    }

    static void require_fit(const GpuLaunch& real, const std::vector<Allocation>& allocations) {
        for (const std::vector<Patch>* patches : {&real.written, &real.unfused}) {
            for (const Patch& patch : *patches) {
                const Allocation* target =
                    patch.allocation < allocations.size() ? &allocations[patch.allocation] : nullptr;
                if (target == nullptr || target->freed ||
                    !Region{.size = target->size}.holds(patch.offset, patch.bytes.size()))
                    throw InputError("the GPU's results do not fit this run's memory: record them again");
            }
        }
    }

    std::vector<std::byte> contents(const Allocation& allocation) const {
        std::vector<std::byte> bytes(allocation.freed ? 0 : allocation.size);
        if (!bytes.empty()) runner_.device().memory().read(allocation.address, bytes);
        return bytes;
    }

    Launch launch_of(const host::LaunchKernel& request) const {
        return {.kernel = &runner_.device().program(request.program).kernel(request.kernel),
                .grid = request.grid,
                .block = request.block,
                .dynamic_shared_bytes = request.dynamic_shared_bytes,
                .arguments = request.arguments,
                .cooperative = request.cooperative};
    }

    // Empty if neither side changed it.
    std::optional<ArrayVersions> versions_of(const Launch& launch, const Allocation& allocation, u32 number,
                                             std::vector<std::byte> before, const GpuLaunch& real) const {
        if (before.empty()) return std::nullopt;
        ArrayVersions versions{.simulated = contents(allocation), .real = std::move(before)};
        const auto patch = std::ranges::find(real.written, number, &Patch::allocation);
        if (patch == real.written.end() && versions.simulated == versions.real) return std::nullopt;
        versions.first_written = patch != real.written.end() ? patch->offset : 0;
        apply_patches(versions.real, real.written, number);
        if (std::ranges::count(real.unfused, number, &Patch::allocation) != 0) {
            versions.unfused = versions.real;
            apply_patches(versions.unfused, real.unfused, number);
        }
        versions.array =
            inspect::describe_array(launch, {Space::global, allocation.address, allocation.size}, &allocation);
        return versions;
    }

    // An error in the kernel that has just run, or in one that it launched.
    std::optional<Finding> reported_error() const {
        std::optional<Finding> found;
        for (const Finding& finding : runner_.latest_errors())
            if (!found || finding.kind == FindingKind::race) found = finding;
        return found;
    }

    static std::string finding_place(const Finding& finding) {
        return fmt::format("{} at {}:{}", name_of(finding.kind), finding.where.file, finding.where.line);
    }

    void compare_endings(Outcome outcome, const std::string& error, LaunchComparison& result) const {
        if (outcome == Outcome::done && error.empty()) return;
        const std::optional<Finding> finding = reported_error();
        const std::string gpu =
            error.empty() ? "The GPU ran this kernel to its end" : "The GPU stopped this kernel with " + error;
        if (finding) {
            result.remarks.push_back(fmt::format("{}. The simulator reports {}.", gpu, finding_place(*finding)));
        } else if (outcome != Outcome::done) {
            result.mismatch = error.empty();
            result.remarks.push_back(gpu + ". On the simulator it faults.");
        } else {
            result.mismatch = true;
            result.remarks.push_back(gpu + ", but the simulator finds nothing wrong with it.");
        }
    }

    bool is_address(u64 word) const {
        if (word >= variable_addresses_begin && word < device_addresses_end) {
            const std::optional<Region> near = runner_.device().memory().region_near(word);
            return near && word - near->begin <= near->size;
        }
        return space_of(word) != Space::global || word - function_window < window_bytes;
    }

    Circumstances circumstances(const WriteNotes& notes, LaunchComparison& result) const {
        Circumstances known{.traits = notes.traits, .is_address = [this](u64 word) { return is_address(word); }};
        if (const std::optional<Finding> finding = reported_error()) {
            const Cause otherwise = finding->kind == FindingKind::uninitialized ? Cause::unwritten : Cause::undefined;
            known.reported = finding->kind == FindingKind::race ? Cause::race : otherwise;
            if (result.remarks.empty())
                result.remarks.push_back(fmt::format("The simulator reports {}.", finding_place(*finding)));
        }
        return known;
    }

    static std::vector<ArrayVerdict> verdicts_on(const std::vector<ArrayVersions>& arrays, const Circumstances& known) {
        std::vector<ArrayVerdict> verdicts;
        verdicts.reserve(arrays.size());
        for (const ArrayVersions& versions : arrays) verdicts.push_back(compare_array(versions, known));
        return verdicts;
    }

    static bool any_unexplained(const std::vector<ArrayVerdict>& verdicts) {
        return std::ranges::any_of(verdicts, [](const ArrayVerdict& verdict) {
            return verdict.comparison.causes.contains(Cause::unexplained);
        });
    }

    static std::vector<ArrayVerdict> verdicts_with_reordering(std::vector<ArrayVersions> arrays,
                                                              const Circumstances& known, const Evidence& evidence) {
        std::vector<Allocation> wanted;
        wanted.reserve(arrays.size());
        for (const ArrayVersions& versions : arrays) wanted.push_back({versions.array.begin, versions.array.bytes});
        const std::vector<MemoryImage> images = evidence.under_other_schedules(wanted);
        for (ArrayVersions& versions : arrays)
            for (const MemoryImage& image : images) versions.reordered.emplace_back(image.at(versions.array.begin));
        return verdicts_on(arrays, known);
    }

    static void name_writers(std::vector<ArrayVerdict>& verdicts, const Evidence& evidence) {
        std::vector<Address> addresses;
        for (const ArrayVerdict& verdict : verdicts)
            addresses.insert(addresses.end(), verdict.addresses.begin(), verdict.addresses.end());
        if (addresses.empty()) return;
        WriteNotes notes = evidence.watch_writes(addresses);
        for (ArrayVerdict& verdict : verdicts)
            for (std::size_t i = 0; i < verdict.addresses.size(); ++i)
                verdict.comparison.differences[i].writer = notes.writers[verdict.addresses[i]];
    }

    void compare_arrays(std::vector<ArrayVersions>& arrays, const Evidence& evidence, LaunchComparison& result) {
        const bool any_differ =
            std::ranges::any_of(arrays, [](const ArrayVersions& each) { return each.simulated != each.real; });
        WriteNotes notes = any_differ ? evidence.watch_writes({}) : WriteNotes{};
        for (ArrayVersions& versions : arrays) {
            inspect::ElementType& element = versions.array.element;
            // An array of bytes that is written with floats is storage for them.
            if (element.size <= 1)
                element = inspect::builtin_type(notes.stored_as[versions.array.begin]).value_or(element);
            if (element.size == 0) element.size = sizeof(u32);
        }
        const Circumstances known = any_differ ? circumstances(notes, result) : Circumstances{};
        std::vector<ArrayVerdict> verdicts = verdicts_on(arrays, known);
        if (any_unexplained(verdicts)) verdicts = verdicts_with_reordering(arrays, known, evidence);
        result.mismatch |= any_unexplained(verdicts);
        name_writers(verdicts, evidence);
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            if (!verdicts[i].addresses.empty())
                runner_.device().memory().write(arrays[i].array.begin, verdicts[i].adopted);
            result.arrays.push_back(std::move(verdicts[i].comparison));
        }
    }

    void compare_printed(const std::string& real, const Evidence& evidence, LaunchComparison& result) const {
        if (real.empty() && printed_.empty()) return;
        if (is_same_text_reordered(printed_, real)) {
            result.remarks.emplace_back(real == printed_ ? "Both printed the same text."
                                                         : "Both printed the same text, in another order.");
            return;
        }
        const std::vector<std::string_view> ours = sorted_lines(printed_);
        const std::vector<std::string_view> theirs = sorted_lines(real);
        const auto [our_line, their_line] = std::ranges::mismatch(ours, theirs);
        result.printed = cause_of_other_text(circumstances(evidence.watch_writes({}), result), real);
        result.mismatch |= result.printed == Cause::unexplained;
        result.remarks.push_back(fmt::format(
            "The printed text differs ({}): the simulator has {:?} where the GPU has {:?}.", reason_of(result.printed),
            our_line != ours.end() ? *our_line : "", their_line != theirs.end() ? *their_line : ""));
    }

    Settings settings_;
    std::string printed_;
    RunControl control_;
    Runner runner_;
};

void add_counters(const Report& report, const GpuResults& results, Comparison& comparison) {
    const std::string& machine = report.settings.machine;
    const bool is_real_machine = machine == Settings{}.machine;
    comparison.no_counters = is_real_machine
                                 ? results.no_counters
                                 : fmt::format("Counters are not compared, since no GPU counts as {} does.", machine);
    u32 next = 0;
    for (std::size_t i = 0; i < comparison.launches.size(); ++i) {
        LaunchComparison& launch = comparison.launches[i];
        launch.first_launch = next;
        Counts counts = report.launches[next++].counts;
        for (; next < report.launches.size() && report.launches[next].parent; ++next)
            counts += report.launches[next].counts;
        const std::optional<Counters>& real = results.launches[i].counters;
        if (is_real_machine && real) launch.counters = counter_rows(counters_of(counts), *real, launch.calls_driver);
    }
}

// After `add_counters`.
void add_estimates(const Report& report, Comparison& comparison) {
    if (report.settings.machine != Settings{}.machine) return;
    if (report.settings.build != Build::optimised) {
        comparison.no_estimates = "Times are estimated only with --build optimised.";
        return;
    }
    const f64 overhead = timed_launch(report.settings);
    for (LaunchComparison& launch : comparison.launches) {
        EstimateSum family;
        std::size_t next = launch.first_launch;
        do {
            const LaunchReport& member = report.launches[next];
            family.add(member);
            if (member.estimate && !member.estimate->lacks.empty()) comparison.no_estimates = member.estimate->lacks;
            ++next;
        } while (next < report.launches.size() && report.launches[next].parent);
        if (family.is_whole()) launch.estimated_microseconds = 1e6 * (family.seconds() + overhead);
    }
}

}  // namespace

u64 LaunchComparison::differences() const {
    u64 total = 0;
    for (const ArrayComparison& array : arrays)
        for (const auto& [cause, count] : array.causes) total += count;
    return total;
}

bool Comparison::mismatch() const {
    return std::ranges::any_of(launches, &LaunchComparison::mismatch);
}

Comparison judge(const Recording& recording, const GpuResults& results, const RunControl& control) {
    Judge bench(recording, control);
    Comparison comparison{.origin = results.origin, .stopped = results.stopped};
    for (const HostEvent& event : recording.events) {
        const std::size_t done = comparison.launches.size();
        bool goes_on = true;
        if (!std::holds_alternative<host::LaunchKernel>(event.action)) {
            goes_on = !ends_run(bench.runner().apply(event));
        } else if (done == results.launches.size()) {
            const bool faulted = done != 0 && !results.launches.back().error.empty();
            if (!faulted && comparison.stopped.empty()) comparison.stopped = "The GPU's results end early.";
            break;
        } else if (std::optional<LaunchComparison> launch = bench.compare_launch(event, results.launches[done])) {
            comparison.launches.push_back(std::move(*launch));
        } else {
            goes_on = false;
        }
        if (goes_on) continue;
        comparison.stopped = why_run_ended(bench.runner().report());
        break;
    }
    const Report report = bench.runner().report();
    add_counters(report, results, comparison);
    add_estimates(report, comparison);
    return comparison;
}

SafePart safe_part(const Recording& recording, const RunControl& control) {
    Settings settings = recording.settings;
    settings.checks = Checks::bounds;
    RunControl quiet = control;
    quiet.on_output = nullptr;
    Runner runner(settings, quiet);
    for (std::size_t i = 0; i < recording.events.size(); ++i) {
        const u32 launch = runner.launches_begun();
        if (ends_run(runner.apply(recording.events[i]))) return {i, why_run_ended(runner.report())};
        if (runner.waiting(launch) != nullptr)
            return {i, "A kernel waits for the host or for another stream, and the GPU is given one launch at a time."};
    }
    const bool whole = recording.unsupported.empty();
    return {recording.events.size(), whole ? "" : "The program was stopped: " + recording.unsupported};
}

}  // namespace warpchalk::compare
