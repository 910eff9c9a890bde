#include "scenarios/scenario/launch/timed_cache.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cuda/toolchain/nvcc/cache.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/launch/program.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/recorder/timed_file.hpp"
#include "scenarios/scenario/timed_knobs.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk {
namespace {

// Any other scenario may include or read files that a key knows nothing of.
bool can_keep_times(const Scenario& scenario, const CompileOptions& options) {
    return is_shipped_lesson(scenario) && options == CompileOptions{};
}

std::string timed_cache_name(const Scenario& scenario, const TimedCase& timed) {
    nvcc::CacheKey key;
    key.add_installed_file(own_executable())
        .add(std::vector{scenario.file.text, scenario.source.text, timed.label(), timed.machine});
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(scenario.folder)) files.insert(entry.path());
    for (const std::string& file : files) key.add(file).add_file(file);
    return key.text() + ".timed";
}

bool ran_to_its_end(const Report& report) {
    return !report.interrupted && report.exit_code == 0 && report.unchecked.empty() && report.unsupported.empty() &&
           std::ranges::all_of(report.launches, &LaunchReport::finished);
}

}  // namespace

TimedRun timed_run(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                   const CompileOptions& options, const RunControl& control) {
    const auto made = [&] {
        return time_recording(record(scenario, knobs, for_estimates({.machine = machine}), options, control), machine,
                              control);
    };
    if (!can_keep_times(scenario, options)) return made();
    const nvcc::Cache cache;
    const std::string name = timed_cache_name(scenario, {completed(scenario.knobs, knobs), machine});
    if (const std::optional<std::string> kept = cache.read(name)) return decode_timed_run(*kept);
    TimedRun run = made();
    if (ran_to_its_end(run.report) && (control.interrupt == nullptr || !*control.interrupt))
        cache.write(name, encode_timed_run(run));
    return run;
}

std::optional<TimedRun> cached_timed_run(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                                         const CompileOptions& options, const RunControl& control) {
    if (!can_keep_times(scenario, options)) return std::nullopt;
    return timed_run(scenario, knobs, machine, options, control);
}

}  // namespace warpchalk
