#include "scenarios/whole_program.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/compile/job_sandbox.hpp"
#include "cuda/compile/nvcc/build_program.hpp"
#include "cuda/compile/nvcc/process.hpp"
#include "cuda/runner/run_program.hpp"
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

}  // namespace

std::string build_whole_program(const WholeProgram& program, Build build, const CompileOptions& options) {
    if (!program.executable.empty()) return program.executable;
    ProgramSources sources = program_sources(program.files, options, build);
    sources.sandbox = sandbox_for(program, options);
    return build_program(sources).executable;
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
                                  .quiet = program.quiet,
                                  .sandbox = sandbox_for(program, options),
                                  .folder = own_folder_of(program)});
    if (!run.recording) throw InputError(fmt::format("{} was killed before it could be recorded", program.title()));
    return std::move(*run.recording);
}

}  // namespace warpchalk
