#include "scenarios/grading/class/own_work.hpp"

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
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
        return compile_own_work(exercise, request).kernel;
    }

private:
    std::string folder_;
};

}  // namespace

OwnWork compile_own_work(const Exercise& exercise, const KernelRequest& request) {
    Solution solution;
    try {
        Submission submission = own_submission(exercise);
        submission.files.front().unsaved = request.source.text;
        solution = extract_solution(exercise, submission);
        const ScratchFolder scratch;
        return {SolutionCompiler(solution, exercise.allows_inline_ptx, scratch.path()).compile(request)};
    } catch (const std::runtime_error& error) {
        // A rule that is broken is for marking to tell of.
        const bool is_verdict = !solution.written.empty() && dynamic_cast<const InputError*>(&error) != nullptr;
        return {as_any_source(request, is_verdict ? std::current_exception() : nullptr),
                obstacle_text(error, solution)};
    }
}

Scenario compiled_as_solution(Scenario scenario) {
    if (!scenario.program && is_exercise_folder(scenario.folder))
        scenario.compiler = std::make_shared<const OwnWorkCompiler>(scenario.folder);
    return scenario;
}

}  // namespace warpchalk::grading
