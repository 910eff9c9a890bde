#include "scenarios/grading/class/own_work.hpp"

#include "cuda/process/scratch_folder.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"

namespace warpchalk::grading {
namespace {

class OwnWorkCompiler final : public KernelCompiler {
public:
    explicit OwnWorkCompiler(std::string folder) : folder_(std::move(folder)) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        std::exception_ptr verdict;
        try {
            const Exercise exercise = load_exercise(folder_);
            Submission submission = own_submission(exercise);
            submission.files.front().unsaved = request.source.text;
            Solution solution = extract_solution(exercise, submission);
            try {
                const ScratchFolder scratch;
                return SolutionCompiler(std::move(solution), exercise.allows_inline_ptx, scratch.path())
                    .compile(request);
            } catch (const InputError&) {
                verdict = std::current_exception();
            }
        } catch (const std::runtime_error&) {
            verdict = nullptr;  // Marking says what is wrong with the exercise, or which rule is broken.
        }
        return as_any_source(request, verdict);
    }

private:
    // It may include a header that marking does not take, as through -I.
    static std::shared_ptr<const CompiledKernel> as_any_source(KernelRequest request,
                                                               const std::exception_ptr& verdict) {
        allow_launches_in(request.source.text, request.options);
        try {
            return compile_kernel(request);
        } catch (const InputError&) {
            if (verdict) std::rethrow_exception(verdict);
            throw;
        }
    }

    std::string folder_;
};

}  // namespace

Scenario compiled_as_solution(Scenario scenario) {
    if (!scenario.program && is_exercise_folder(scenario.folder))
        scenario.compiler = std::make_shared<const OwnWorkCompiler>(scenario.folder);
    return scenario;
}

}  // namespace warpchalk::grading
