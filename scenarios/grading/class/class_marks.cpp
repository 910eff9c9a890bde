#include "scenarios/grading/class/class_marks.hpp"

#include <fmt/format.h>

#include "cuda/sandbox/isolation.hpp"
#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/grading/class/feedback_folder.hpp"
#include "scenarios/grading/class/marks_message.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/grading/program/program_marker.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"
#include "scenarios/grading/submission/program_files.hpp"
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

// Run in a worker.
using MarkOne =
    std::function<Marks(const Submission&, const std::string& scratch, const std::function<void()>& on_compiled)>;

MarkOne kernel_marking(const Exercise& exercise) {
    const LocalCompiler compiler(exercise.scenario);
    std::vector<Outputs> answers = right_answers(exercise, compiler);
    check_reference(exercise, answers, compiler);
    // NVRTC loads its libraries at the first compile. Workers inherit them, and could not read them.
    if (!exercise.reference) compile_kernel({.source = {.name = "empty.cu"}});
    return [&exercise, answers = std::move(answers)](const Submission& submission, const std::string& scratch,
                                                     const std::function<void()>& on_compiled) {
        // No host code runs, and includes are vetted, so marking goes on where Linux has no Landlock.
        Sandbox sandbox = toolkit_sandbox();
        sandbox.writable = {scratch};
        return mark_submission(
            exercise, answers, submission, scratch,
            {.on_staged = [&] { return confine_this_process(sandbox); }, .on_compiled = on_compiled});
    };
}

// The worker starts each tool, and each run, in a sandbox of its own.
MarkOne program_marking(const Exercise& exercise, WorkerLimits& limits) {
    ProgramAnswers answers = checked_program_answers(exercise);
    if (limits.processor_seconds != 0) limits.processor_seconds += static_cast<u32>(answers.processor_seconds);
    return [&exercise, answers = std::move(answers), memory_bytes = limits.memory_bytes](
               const Submission& submission, const std::string& /*scratch*/, const std::function<void()>& on_compiled) {
        return mark_program_submission(exercise, answers, submission, memory_bytes, on_compiled);
    };
}

}  // namespace

std::vector<StudentMarks> mark_class(const Exercise& exercise, std::span<const Submission> submissions,
                                     const MarkingOptions& options) {
    WorkerLimits limits = options.limits;
    const MarkOne mark_one = exercise.program ? program_marking(exercise, limits) : kernel_marking(exercise);
    const FeedbackFolder feedback(exercise, options.feedback_folder);
    const auto work = [&](std::size_t job, const std::string& scratch, const Send& send) {
        try {
            Marks marks = mark_one(submissions[job], scratch, [&] { send(compiled_sign); });
            feedback.stage_recordings(marks, scratch);
            send(std::string(marks_sign) + encode_marks(marks));
        } catch (const InputError& error) {
            // A full disk is the teacher's to mend, and must cost no student a mark.
            send(std::string(trouble_sign) + error.what());
        }
    };
    std::vector<StudentMarks> results(submissions.size());
    std::size_t done = 0;
    run_isolated(
        submissions.size(), limits, work, [&](std::size_t job, const std::string& scratch, const WorkerEnd& end) {
            results[job] = {submissions[job].student, marks_from(exercise, end, limits), submissions[job].note};
            if (const std::string& remark = results[job].marks.remark; !remark.empty())
                results[job].note += (results[job].note.empty() ? "" : " ") + remark;
            feedback.save(results[job], scratch);
            if (options.on_progress) options.on_progress(++done);
        });
    return results;
}

}  // namespace warpchalk::grading
