#include "scenarios/grading/class/own_work.hpp"

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/program/own_run.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/grading/submission/program_files.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk::grading {
namespace {

// It may include a header that marking does not take, as through -I.
std::shared_ptr<const CompiledKernel> as_any_source(KernelRequest request, const std::exception_ptr& verdict) {
    allow_launches_in(request.source.text, request.options);
    try {
        return compile_kernel(request);
    } catch (const InputError&) {
        if (verdict) std::rethrow_exception(verdict);
        throw;
    }
}

class OwnWorkCompiler final : public KernelCompiler {
public:
    explicit OwnWorkCompiler(std::string folder) : folder_(std::move(folder)) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        Exercise exercise;
        try {
            exercise = load_exercise(folder_);
        } catch (const std::runtime_error&) {
            return as_any_source(request, nullptr);  // Marking says what is wrong with the exercise.
        }
        const OwnWork work = compile_own_work(exercise, request);
        if (work.failure) std::rethrow_exception(work.failure);
        return work.kernel;
    }

private:
    std::string folder_;
};

}  // namespace

OwnWork compile_own_work(const Exercise& exercise, const KernelRequest& request,
                         const std::function<void(SolutionCompiler&)>& prepare) {
    Solution solution;
    OwnWork work;
    std::exception_ptr verdict;
    try {
        Submission submission = own_submission(exercise);
        submission.files.front().unsaved = request.source.text;
        solution = extract_solution(exercise, submission);
        const ScratchFolder scratch;
        SolutionCompiler compiler(solution, exercise.allows_inline_ptx, scratch.path());
        if (prepare) prepare(compiler);
        return {compiler.compile(request)};
    } catch (const std::runtime_error& error) {
        work.obstacle = obstacle_text(error, solution);
        // A rule that is broken is for marking to tell of.
        if (!solution.written.empty() && dynamic_cast<const InputError*>(&error) != nullptr)
            verdict = std::current_exception();
    }
    try {
        work.kernel = as_any_source(request, verdict);
    } catch (const std::runtime_error&) {
        work.failure = std::current_exception();
    }
    return work;
}

Scenario compiled_as_solution(Scenario scenario) {
    if (!scenario.program && is_exercise_folder(scenario.folder))
        scenario.compiler = std::make_shared<const OwnWorkCompiler>(scenario.folder);
    return scenario;
}

bool needs_exercises_build(const Scenario& scenario) {
    if (!scenario.program || !is_exercise_folder(scenario.folder)) return false;
    const Exercise exercise = load_exercise(scenario.folder);
    return exercise.program && !exercise.program->runs_as_scenario();
}

Recording record_own_work(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                          const CompileOptions& options, const RunControl& control) {
    if (!needs_exercises_build(scenario))
        return record(compiled_as_solution(scenario), knobs, settings, options, control);
    if (!options.defines.empty() || !options.flags.empty() || !options.include_folders.empty())
        throw InputError("-D, -I and --nvcc cannot be used with this exercise, which says how its program is built");
    const Exercise exercise = load_exercise(scenario.folder);
    FolderContents files = program_files(exercise, own_submission(exercise)).files;
    files[exercise.program->own_files.front()] = scenario.source.text;
    for (auto& [name, text] : files)
        if (const auto edited = options.unsaved.find(scenario.folder + '/' + name); edited != options.unsaved.end())
            text = edited->second;
    return record_first_input(exercise, files, settings);
}

}  // namespace warpchalk::grading
