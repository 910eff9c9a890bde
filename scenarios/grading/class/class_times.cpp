#include "scenarios/grading/class/class_times.hpp"

#include <fmt/format.h>

#include "cuda/sandbox/isolation.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/grading/marker/output_check.hpp"
#include "scenarios/grading/program/program_marker.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
#include "scenarios/scenario/estimate_measures.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_sum.hpp"

namespace warpchalk::grading {
namespace {

// A private input's time would tell its size.
std::size_t longest_public_input(const Exercise& exercise, const std::vector<Outputs>& answers) {
    std::size_t longest = 0;
    for (std::size_t i = 0; i < answers.size(); ++i)
        if (!exercise.inputs[i].is_private && answers[i].work) longest = i;
    return longest;
}

}  // namespace

TimedInput estimate_times(const Exercise& exercise, std::span<const Submission> submissions,
                          std::span<StudentMarks> results, const WorkerLimits& limits) {
    // Marking has given a whole program its time already.
    if (exercise.program) {
        const ProgramAnswers answers = checked_program_answers(exercise);
        return {timed_program_input(exercise, answers), answers.reference_seconds};
    }
    const LocalCompiler local(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, local);
    TimedInput timed{longest_public_input(exercise, answers)};
    const auto seconds_of = [&](const SourceFile& source, const KernelCompiler& compiler) -> std::optional<f64> {
        Trial trial(exercise, source, exercise.inputs[timed.input], for_estimates(exercise.schedules.front()), compiler,
                    Counting::as_assembled);
        const EstimateSum sum = sum_of_launches(trial.report());
        // Code that skipped its work when optimised would come first.
        if (!sum.is_whole() || !outputs_are_right(exercise, answers[timed.input], trial)) return std::nullopt;
        return sum.seconds();
    };
    if (exercise.reference) timed.reference_seconds = seconds_of(*exercise.reference, local);

    std::vector<std::size_t> right;
    for (std::size_t i = 0; i < results.size(); ++i)
        if (is_right(exercise, results[i].marks)) right.push_back(i);
    const auto work = [&](std::size_t job, const std::string& scratch, const Send& send) {
        const Solution solution = extract_solution(exercise, submissions[right[job]]);
        SolutionCompiler compiler(solution, exercise.allows_inline_ptx, scratch);
        Sandbox sandbox = toolkit_sandbox();
        sandbox.writable = {scratch};
        if (confine_this_process(sandbox)) compiler.note_confined();
        if (const std::optional<f64> seconds = seconds_of(solution.written.front(), compiler))
            send(fmt::format("{}", *seconds));
    };
    run_isolated(right.size(), limits, work, [&](std::size_t job, const std::string&, const WorkerEnd& end) {
        results[right[job]].marks.seconds = number_in<f64>(end.output);
    });
    return timed;
}

}  // namespace warpchalk::grading
