#include "scenarios/scenario/gpu/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/base/digest.hpp"
#include "sim/device/simulation.hpp"

namespace warpchalk {
namespace {

Recording sweep_recording(const Sweep& sweep, KnobValues knobs, const KnobValue& value) {
    knobs[sweep.knob] = value;
    return record(*sweep.scenario, knobs, {.build = Build::optimised, .checks = Checks::bounds});
}

KnobValues full_size_knobs(const Sweep& sweep, const KnobValue& value) {
    KnobValues knobs = sweep.size;
    knobs[sweep.knob] = value;
    return knobs;
}

std::string sweep_size_text(const KnobValues& size) {
    std::string text;
    for (const auto& [name, value] : size)
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, knob_text(value));
    return text;
}

// The full-size recording is too large to make just to look a time up, so the small one stands for it.
std::string sweep_key(const Sweep& sweep, const KnobValue& value, const Recording& small) {
    const KnobValues knobs = full_size_knobs(sweep, value);
    std::string text =
        compare::results_key(small) + sweep_size_text(sweep.size) + edited_source(*sweep.scenario, knobs);
    for (const std::string& line : launch_lines(*sweep.scenario, knobs)) text += line;
    return fmt::format("sweep-{:016x}", Digest().add(std::as_bytes(std::span(text))).value());
}

f64 swept_cost(const Sweep& sweep, const Recording& small, const RunControl& control) {
    RunControl quiet = control;
    quiet.on_output = nullptr;
    const Report report = simulate(small, quiet);
    if (!report.unsupported.empty()) throw Unsupported(report.unsupported);
    if (!report.unchecked.empty()) throw Unsupported(report.unchecked.front().why);
    if (report.has_errors())
        throw InputError(fmt::format("the sweep '{}' runs a kernel with an error, which `check` shows", sweep.title));
    Counts total;
    u64 launched = 0;
    for (const LaunchReport& launch : report.launches) {
        total += launch.counts;
        launched += launch.grid.count() * (sweep.per == Sweep::Per::thread ? launch.block.count() : 1);
    }
    const compare::Counters counters = compare::counters_of(total);
    const u64 divisor = sweep.per == Sweep::Per::request ? counters[sweep.counter - 1] : launched;
    return static_cast<f64>(counters[sweep.counter]) / static_cast<f64>(std::max<u64>(divisor, 1));
}

// "sectors per global load", "global load sectors per thread"
std::string sweep_count_title(const Sweep& sweep) {
    const std::string_view counter = compare::counter_kinds[sweep.counter].title;
    if (sweep.per != Sweep::Per::request)
        return fmt::format("{} per {}", counter, sweep.per == Sweep::Per::thread ? "thread" : "block");
    const std::size_t last_word = counter.rfind(' ');
    return fmt::format("{} per {}", counter.substr(last_word + 1), counter.substr(0, last_word));
}

f64 useful_bytes(const Sweep& sweep, const KnobValue& value) {
    HostScope scope(*sweep.scenario, full_size_knobs(sweep, value));
    return static_cast<f64>(evaluate_integer(sweep.bytes, scope));
}

}  // namespace

std::vector<compare::GpuResults> measure_sweep(const Sweep& sweep, const gpu::MeasureOptions& options) {
    std::vector<compare::GpuResults> all;
    for (const KnobValue& value : sweep.values) {
        const Recording small = sweep_recording(sweep, {}, value);
        swept_cost(sweep, small, options.control);  // Refuses a kernel that is faulty or does not end.
        all.push_back(gpu::time_launches(sweep_recording(sweep, sweep.size, value), options));
        all.back().key = sweep_key(sweep, value, small);
        all.back().label = fmt::format("sweep: {} = {}, {}", sweep.knob, knob_text(value), sweep_size_text(sweep.size));
    }
    return all;
}

compare::SweepResult sweep_result(const Sweep& sweep, std::span<const compare::GpuResults> results,
                                  const RunControl& control) {
    compare::SweepResult result{sweep.title, sweep.knob, sweep_size_text(sweep.size), sweep_count_title(sweep)};
    KnobValues small_size = sweep.size;
    for (auto& [name, value] : small_size) value = knob_named(sweep.scenario->knobs, name).initial;
    result.counted_size = sweep_size_text(small_size);
    std::vector<const compare::GpuResults*> timed;
    for (const KnobValue& value : sweep.values) {
        const Recording small = sweep_recording(sweep, {}, value);
        result.points.push_back({knob_text(value), swept_cost(sweep, small, control)});
        const compare::GpuResults* found = compare::find_results(results, sweep_key(sweep, value, small));
        if (found != nullptr && found->launches.size() == 1 && found->launches[0].microseconds > 0)
            timed.push_back(found);
    }
    if (timed.size() != sweep.values.size()) return result;
    result.origin = timed.front()->origin;
    for (std::size_t i = 0; i < timed.size(); ++i) {
        const f64 microseconds = timed[i]->launches[0].microseconds;
        result.points[i].microseconds = microseconds;
        if (sweep.bytes.given())
            result.points[i].gigabytes_per_second = useful_bytes(sweep, sweep.values[i]) / microseconds / 1000;
    }
    return result;
}

}  // namespace warpchalk
