#include "scenarios/scenario/launch/program.hpp"

#include <fmt/format.h>
#include <filesystem>
#include "cuda/process/process.hpp"
#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "cuda/toolchain/nvcc/job_sandbox.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/scenario/recorder/program_input.hpp"
#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

std::string file_name_of(const WholeProgram& program) {
    return std::filesystem::path(program.title()).filename();
}

std::string own_folder_of(const WholeProgram& program) {
    return program.folder.empty() ? std::filesystem::absolute(program.title()).parent_path().string() : program.folder;
}

std::optional<Sandbox> sandbox_for(const WholeProgram& program, const CompileOptions& options) {
    const bool is_ours = program.trust == Trust::shipped && options.lecture_folder.empty();
    if (program.trust == Trust::typed || (is_ours && !sandbox_is_available())) return std::nullopt;
    require_sandbox(file_name_of(program));
    return job_sandbox(own_folder_of(program), program.files, program.arguments, options);
}

WholeProgram whole_program_of(const Scenario& scenario, const KnobValues& knobs) {
    return {.files = {scenario.source.path},
            .arguments = program_arguments(scenario, knobs),
            .no_device = has_no_device(scenario, knobs),
            .trust = is_shipped_lesson(scenario) ? Trust::shipped : Trust::none,
            .folder = scenario.folder,
            .quiet = true};
}

}  // namespace

bool is_shipped_lesson(const Scenario& scenario) {
    std::error_code unreadable;
    const auto lies_in = [&](const char* shelf) {
        return std::filesystem::weakly_canonical(lessons_folder() + shelf + scenario.name, unreadable) ==
                   scenario.folder &&
               !unreadable;
    };
    return lies_in("/") || (scenario.program && lies_in("/../exercises/"));
}

std::string build_whole_program(const WholeProgram& program, Build build, const CompileOptions& options) {
    if (!program.executable.empty()) return program.executable;
    return build_program({program.files, options, build, sandbox_for(program, options)}).executable;
}

Recording record_whole_program(const WholeProgram& program, const std::string& executable, const Settings& settings,
                               const CompileOptions& options, const RunControl& control) {
    ProgramRun run = run_program({.executable = executable,
                                  .arguments = program.arguments,
                                  .title = program.trust == Trust::typed ? program.title() : file_name_of(program),
                                  .settings = settings,
                                  .control = control,
                                  .record = true,
                                  .no_device = program.no_device,
                                  .real_clock = program.real_clock,
                                  .quiet = program.quiet,
                                  .sandbox = sandbox_for(program, options),
                                  .folder = own_folder_of(program)});
    if (!run.recording) throw InputError(fmt::format("{} was killed before it could be recorded", program.title()));
    return std::move(*run.recording);
}

std::string build_scenario_program(const Scenario& scenario, const KnobValues& knobs, Build build,
                                   const CompileOptions& options, const RunControl& control) {
    CompileOptions compile = with_knob_macros(scenario, knobs, options);
    compile.unsaved[scenario.source.path] = edited_source(scenario, knobs);
    if (compile.interrupt == nullptr) compile.interrupt = control.interrupt;
    return build_whole_program(whole_program_of(scenario, knobs), build, compile);
}

Recording record_program(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const RunControl& control) {
    const std::string executable = build_scenario_program(scenario, knobs, settings.build, options, control);
    Recording recording =
        record_whole_program(whole_program_of(scenario, knobs), executable, settings, options, control);
    recording.title = scenario.title;
    return recording;
}

}  // namespace warpchalk
