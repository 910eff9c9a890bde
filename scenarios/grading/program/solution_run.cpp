#include "scenarios/grading/program/solution_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cuda/toolchain/toolkit.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::grading {
namespace {

// A program that only sleeps uses no processor time, and a busy computer must not be taken for one.
u64 clock_seconds_for(u64 processor_seconds) {
    constexpr double when_idle = 5;
    double load = 0;
    getloadavg(&load, 1);
    const double crowding = std::max(1.0, load / static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN)));
    return static_cast<u64>(when_idle * crowding * static_cast<double>(processor_seconds));
}

SandboxLimits limits_of(const RunPlan& plan) {
    return {.seconds = clock_seconds_for(plan.processor_seconds),
            .processor_seconds = plan.processor_seconds,
            .memory_bytes = plan.memory_bytes,
            .processes = 16,
            .threads = 512,
            .output_bytes = most_program_file_bytes,
            .file_bytes = 4 * most_program_file_bytes};
}

// The sandbox lets it make no link.
std::optional<std::string> file_left_in(const ScratchFolder& folder, const std::string& name) {
    std::error_code absent;
    if (!is_file(folder.path(name)) || std::filesystem::file_size(folder.path(name), absent) > most_program_file_bytes)
        return std::nullopt;
    try {
        return folder.read(name);
    } catch (const InputError&) {
        return std::nullopt;  // It was made with no right to read it.
    }
}

}  // namespace

std::string read_exercise_data(const Exercise& exercise, const std::string& file) {
    return read_file(path_in_any_case(exercise.scenario.folder + '/' + file), most_program_file_bytes);
}

SolutionRun run_solution(const Exercise& exercise, const BuiltSolution& solution, const RunPlan& plan) {
    const ProgramInput& input = exercise.program->inputs.at(plan.input);
    const ScratchFolder folder;
    for (const auto& [name, bytes] : exercise.program->provided) folder.write(name, bytes);
    for (const auto& [name, file] : input.files) folder.write(name, read_exercise_data(exercise, file));
    for (const ProgramOutput& output : input.outputs)
        std::filesystem::create_directories(std::filesystem::path(folder.path(output.file)).parent_path());
    const ProgramRequest request{.executable = solution.executable(),
                                 .arguments = input.arguments,
                                 .title = "./" + solution.name(),
                                 .settings = plan.settings,
                                 .control = {.instruction_limit = instruction_limit(exercise, plan.settings)},
                                 .record = !plan.disturbance,
                                 .real_clock = plan.real_clock,
                                 .sandbox = toolkit_sandbox(),
                                 .folder = folder.path(),
                                 .limits = limits_of(plan)};
    const std::string given = input.standard_input.empty() ? "" : read_exercise_data(exercise, input.standard_input);
    SolutionRun run{run_distrusted(request, given, plan.disturbance)};
    for (const ProgramOutput& output : input.outputs)
        run.outputs.push_back(output.file == standard_output_name ? run.output : file_left_in(folder, output.file));
    return run;
}

}  // namespace warpchalk::grading
