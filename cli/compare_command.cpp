#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/option_values.hpp"
#include "cli/target.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/gpu/stored_results.hpp"
#include "scenarios/scenario/gpu/sweep.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/files.hpp"
#include "sim/compare/wording.hpp"
#include "sim/model/exit_status.hpp"

namespace warpchalk::cli {
namespace {

Settings compare_defaults() {
    return {.build = Build::optimised, .schedule = Schedule::in_order};
}

int comparison_status(const compare::Comparison& comparison) {
    if (comparison.mismatch()) return exit_failed;
    return comparison.stopped.empty() ? exit_clean : exit_unsupported;
}

// Here --no-device and --record are about the GPU's results, and not for the target to act on.
Request for_the_target(Request request) {
    request.no_device = false;
    request.record.clear();
    return request;
}

std::vector<Scenario> scenarios_to_store(const Request& request) {
    if (!request.assignments.empty() || request.page || request.settings.any() || request.compile != CompileOptions{} ||
        request.no_device || !request.record.empty() || !request.json.empty())
        throw InputError("--store records the settings that the pages use, and takes only --device and --timeout");
    if (!request.target.empty()) {
        const Target target(request, compare_defaults());
        if (!target.scenario())
            throw InputError("--store is for lessons and scenarios. For a program, use --record FILE.");
        return {*target.scenario()};
    }
    std::vector<Scenario> all;
    for (const Lesson& lesson : lessons(lessons_folder())) all.push_back(load_scenario(lesson.folder));
    return all;
}

int store_gpu_results(const Request& request) {
    const gpu::MeasureOptions options{request.device.value_or(0), run_limits(request)};
    int status = exit_clean;
    for (const Scenario& scenario : scenarios_to_store(request)) {
        store_results(scenario, options, [&](const Recording& run, const compare::GpuResults& results) {
            const compare::Comparison comparison = compare::judge(run, results, options.control);
            print_output(
                printable(fmt::format("{} ({}): {} {}", scenario.name, run.title, compare::verdict_text(comparison),
                                      results.stopped + results.no_counters)) +
                '\n');
            if (status != exit_failed && comparison_status(comparison) != exit_clean)
                status = comparison_status(comparison);
        });
        print_output(fmt::format("Saved {}\n", printable(stored_results_path(scenario))));
    }
    return status;
}

std::vector<compare::GpuResults> recorded_results(const Request& request, const Target& target) {
    if (target.scenario()) return stored_results(*target.scenario(), target.scenario_compile_options());
    const std::string encoded = target.gpu_results();
    return encoded.empty() ? std::vector<compare::GpuResults>{}
                           : compare::decode_results(encoded, request.target.front());
}

struct GpuSide {
    compare::GpuResults results;
    bool recorded = false;
};

// A GPU that is present comes before a record. One that is asked for by name, or for a sweep, must be there.
GpuSide gpu_side(const Request& request, const Target& target, const Recording& recording,
                 const gpu::MeasureOptions& options) {
    std::string absence = "--no-device rules out a GPU";
    try {
        if (!request.no_device) return {gpu::measure(recording, options)};
    } catch (const gpu::NoGpu& reason) {
        if (request.device || request.sweep) throw;
        absence = reason.what();
    }
    const std::vector<compare::GpuResults> recorded = recorded_results(request, target);
    if (const compare::GpuResults* found = compare::find_results(recorded, compare::results_key(recording)))
        return {*found, true};
    throw Unsupported(fmt::format(
        "there is nothing to compare with: {}, and a GPU's results are not recorded for this source and these "
        "settings. "
        "On a computer with a GPU, `warpchalk compare TARGET --record FILE.chalk` saves results that open anywhere.",
        absence));
}

std::vector<compare::SweepResult> sweep_results(const Request& request, const Target& target,
                                                const gpu::MeasureOptions& options) {
    std::vector<compare::SweepResult> all;
    for (const Sweep& sweep : target.scenario() ? read_sweeps(*target.scenario()) : std::vector<Sweep>{}) {
        all.push_back(sweep_result(sweep,
                                   request.sweep ? measure_sweep(sweep, options) : stored_results(*target.scenario()),
                                   options.control));
    }
    return all;
}

void save_with_results(const std::string& path, const Recording& recording, std::vector<OptionalChunk> chunks,
                       const compare::GpuResults& results) {
    std::erase_if(chunks, [](const OptionalChunk& chunk) { return chunk.type == compare::results_chunk; });
    chunks.push_back({compare::results_chunk, compare::encode_results({&results, 1})});
    save_chalk(path, recording, chunks);
}

}  // namespace

int run_compare_command(const Request& request) {
    if (request.store) return store_gpu_results(request);
    if (request.no_device && (request.device || request.sweep))
        throw InputError("--no-device cannot be used with --device or --sweep, which need a GPU");
    const Request target_request = for_the_target(request);
    Target target(target_request, compare_defaults());
    if (request.sweep && (!target.scenario() || read_sweeps(*target.scenario()).empty()))
        throw InputError(fmt::format("--sweep cannot be used with {}, which names no sweep", request.target.front()));
    const std::shared_ptr<const Recording> recording = target.recording();

    WatchedRun watched(request, WatchedRun::KernelOutput::dropped);
    const gpu::MeasureOptions options{request.device.value_or(0), watched.control()};
    const GpuSide side = gpu_side(request, target, *recording, options);
    if (!request.record.empty()) save_with_results(request.record, *recording, target.optional_chunks(), side.results);
    compare::Comparison comparison = compare::judge(*recording, side.results, options.control);
    comparison.recorded = side.recorded;
    comparison.sweeps = sweep_results(request, target, options);
    watched.end();

    if (request.json == standard_output_path) {
        print_message(compare::comparison_text(comparison, Palette::for_descriptor(STDERR_FILENO)));
    } else {
        print_output(compare::comparison_text(comparison, Palette::for_descriptor(STDOUT_FILENO)));
    }
    if (!request.json.empty()) save_file(request.json, compare::comparison_json(comparison));
    return comparison_status(comparison);
}

void declare_compare(Command& command) {
    Request& request = command.request;
    command.summary = "Set the simulator beside a real GPU";
    command.examples =
        "  warpchalk compare coalescing --set stride=4\n"
        "  warpchalk compare homework.cu --record run.chalk    on a computer with a GPU\n"
        "  warpchalk compare run.chalk                         anywhere";
    command.add_target();
    command.add("--device", "N", "Which GPU to use (default 0)",
                [&request](const std::string& text) { request.device = small_number_value(text); });
    command.add_flag("--sweep", "Time a scenario's sweeps on the GPU now", request.sweep);
    command.add_flag("--store", "Save the GPU's results beside a scenario, or beside every lesson", request.store);
    command.add_output("--json", "Also write the comparison as JSON; - is standard output", request.json);
    command.add_run_options();
    command.run = run_compare_command;
}

}  // namespace warpchalk::cli
