#include "scenarios/grading/class/class_marks.hpp"

#include <fmt/format.h>

#include "cuda/sandbox/isolation.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/grading/class/feedback_folder.hpp"
#include "scenarios/grading/class/marks_message.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/scenario/launch/record.hpp"

namespace warpchalk::grading {
namespace {

// A worker sends the first once the solution has compiled, and last one of the others with its text.
constexpr std::string_view compiled_sign = "c";
constexpr std::string_view marks_sign = "m";
constexpr std::string_view trouble_sign = "t";

bool take_sign(std::string_view& output, std::string_view sign) {
    if (!output.starts_with(sign)) return false;
    output.remove_prefix(sign.size());
    return true;
}

std::string stop_reason(LimitPassed stopped, bool compiled, const WorkerLimits& limits) {
    const char* who = compiled ? "The simulator" : "The compiler";
    if (stopped == LimitPassed::none) return fmt::format("{} crashed on this solution, or was killed.", who);
    return fmt::format("{} was stopped {}.", who, limit_phrase(stopped, limits.of_one_job()));
}

Marks marks_from(const Exercise& exercise, const WorkerEnd& end, const WorkerLimits& limits) {
    std::string_view output = end.output;
    const bool compiled = take_sign(output, compiled_sign);
    if (!end.finished) return unmarked(exercise, Marks::Status::stopped, stop_reason(end.stopped, compiled, limits));
    if (take_sign(output, trouble_sign)) throw InputError(std::string(output));
    return decode_marks(output.substr(marks_sign.size()));
}

}  // namespace

std::vector<StudentMarks> mark_class(const Exercise& exercise, std::span<const Submission> submissions,
                                     const MarkingOptions& options) {
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    check_reference(exercise, answers, compiler);
    // NVRTC loads its libraries at the first compile. Workers inherit them, and could not read them.
    if (!exercise.reference) compile_kernel({.source = {.name = "empty.cu"}});

    const FeedbackFolder feedback(exercise, options.feedback_folder);
    const auto work = [&](std::size_t job, const std::string& scratch, const Send& send) {
        // No host code runs, and includes are vetted, so marking goes on where Linux has no Landlock.
        Sandbox sandbox = toolkit_sandbox();
        sandbox.writable = {scratch};
        try {
            Marks marks = mark_submission(exercise, answers, submissions[job], scratch,
                                          {.on_staged = [&] { return confine_this_process(sandbox); },
                                           .on_compiled = [&] { send(compiled_sign); }});
            feedback.stage_recordings(marks, scratch);
            send(std::string(marks_sign) + encode_marks(marks));
        } catch (const InputError& error) {
            // A full disk is the teacher's to mend, and must cost no student a mark.
            send(std::string(trouble_sign) + error.what());
        }
    };
    std::vector<StudentMarks> results(submissions.size());
    std::size_t done = 0;
    run_isolated(submissions.size(), options.limits, work,
                 [&](std::size_t job, const std::string& scratch, const WorkerEnd& end) {
                     results[job] = {submissions[job].student, marks_from(exercise, end, options.limits),
                                     submissions[job].note};
                     feedback.save(results[job], scratch);
                     if (options.on_progress) options.on_progress(++done);
                 });
    return results;
}

}  // namespace warpchalk::grading
