#include "scenarios/scenario/gpu/stored_results.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {

std::vector<Recording> runs_to_store(const Scenario& scenario) {
    std::vector<const Setup*> setups{&scenario.setup};
    for (const Page& page : scenario.pages) {
        setups.push_back(&page.setup);
        if (page.prediction) setups.push_back(&page.prediction->setup);
    }
    for (std::size_t i = 0; i < setups.size(); ++i) {
        if (setups[i]->beside) setups.push_back(setups[i]->beside.get());
    }
    std::vector<Recording> runs;
    std::set<std::string> keys;
    for (const Setup* setup : setups) {
        // A host pointer has another value in every run, so no key would ever find its results.
        if (std::ranges::count(setup->findings, FindingKind::host_pointer) != 0) continue;
        Recording run = record(scenario, setup->knobs, setup->settings);
        const auto is_launch = [](const HostEvent& event) {
            return std::holds_alternative<host::LaunchKernel>(event.action);
        };
        if (std::ranges::none_of(run.events, is_launch)) continue;
        run.title = name_of(setup->settings.build);
        for (const auto& [name, value] : setup->knobs) run.title += fmt::format(", {} = {}", name, knob_text(value));
        if (keys.insert(compare::results_key(run)).second) runs.push_back(std::move(run));
    }
    return runs;
}

std::vector<TimedCase> cases_to_time(const Scenario& scenario) {
    if (scenario.program) return {};
    std::vector<TimedCase> cases = timed_cases(scenario);
    std::erase_if(cases, [](const TimedCase& timed) { return timed.is_faulty || timed.machine != Settings{}.machine; });
    return cases;
}

std::string timed_key(const Scenario& scenario, const TimedCase& timed) {
    std::string text = timed.label() + edited_source(scenario, timed.knobs);
    for (const BufferPlan& buffer : scenario.buffers) {
        text += fmt::format("\n{} = {}", buffer.name, buffer.fill.expression.text);
        for (const Expression& extent : buffer.shape) text += fmt::format("[{}]", extent.text);
    }
    for (const std::string& line : launch_lines(scenario, timed.knobs)) text += line;
    return fmt::format("timed-{:016x}", Digest().add(std::as_bytes(std::span(text))).value());
}

void store_results(const Scenario& scenario, const gpu::MeasureOptions& options,
                   const std::function<void(const Recording&, const compare::GpuResults&)>& on_run) {
    const std::vector<Sweep> sweeps = read_sweeps(scenario);
    require_writable(stored_results_path(scenario));
    std::vector<compare::GpuResults> all;
    for (const Recording& run : runs_to_store(scenario)) on_run(run, all.emplace_back(gpu::measure(run, options)));
    for (const Sweep& sweep : sweeps)
        for (compare::GpuResults& point : measure_sweep(sweep, options)) all.push_back(std::move(point));
    for (const TimedCase& timed : cases_to_time(scenario)) {
        compare::GpuResults& times =
            all.emplace_back(gpu::time_launches(record(scenario, timed.knobs, for_estimates({})), options));
        times.key = timed_key(scenario, timed);
        times.label = "timed: " + timed.label();
    }
    save_file(stored_results_path(scenario), compare::encode_results(all));
}

}  // namespace warpchalk
