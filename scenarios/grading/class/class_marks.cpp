#include "scenarios/grading/class/class_marks.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cuda/compile/nvcc/scratch_folder.hpp"
#include "cuda/compile/nvrtc.hpp"
#include "cuda/compile/toolkit.hpp"
#include "scenarios/grading/class/feedback_folder.hpp"
#include "scenarios/grading/class/marks_message.hpp"
#include "scenarios/grading/marker.hpp"
#include "scenarios/grading/submission/mark_submission.hpp"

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

std::string stop_reason(WorkerEnd::Kind kind, bool compiled, const WorkerLimits& limits) {
    const char* who = compiled ? "The simulator" : "The compiler";
    if (kind == WorkerEnd::Kind::out_of_time)
        return fmt::format("{} was stopped after {} s of processor time.", who, limits.processor_seconds);
    if (kind == WorkerEnd::Kind::out_of_memory)
        return fmt::format("{} was stopped for using more than {} MiB of memory.", who,
                           with_commas(limits.memory_bytes >> 20U));
    return fmt::format("{} crashed on this solution, or was killed.", who);
}

Marks marks_from(const Exercise& exercise, const WorkerEnd& end, const WorkerLimits& limits) {
    std::string_view output = end.output;
    const bool compiled = take_sign(output, compiled_sign);
    if (end.kind != WorkerEnd::Kind::finished)
        return unmarked(exercise, Marks::Status::stopped, stop_reason(end.kind, compiled, limits));
    if (take_sign(output, trouble_sign)) throw InputError(std::string(output));
    return decode_marks(output.substr(marks_sign.size()));
}

}  // namespace

std::vector<StudentMarks> mark_class(const Exercise& exercise, std::span<const Submission> submissions,
                                     const MarkingOptions& options) {
    const std::vector<Outputs> answers = right_answers(exercise);
    check_reference(exercise, answers);
    // NVRTC loads its libraries at the first compile. Workers inherit them, and could not read them.
    if (!exercise.reference) compile_kernel({.source = {.name = "empty.cu"}});

    const FeedbackFolder feedback(exercise, options.feedback_folder);
    const nvcc::ScratchFolder scratch;
    const auto work = [&](std::size_t job, const Send& send) {
        const std::string own_scratch = scratch.path(std::to_string(job));
        std::filesystem::create_directory(own_scratch);
        // A second line of defence, where the kernel offers it.
        std::vector<std::string> readable = toolkit().include_folders;
        readable.push_back(own_scratch);
        try {
            Marks marks = mark_submission(
                exercise, answers, submissions[job], own_scratch,
                {.on_staged = [&] { restrict_reading_to(readable); }, .on_compiled = [&] { send(compiled_sign); }});
            feedback.save_recordings(submissions[job].student, marks);
            send(std::string(marks_sign) + encode_marks(marks));
        } catch (const InputError& error) {
            // A full disk is the teacher's to mend, and must cost no student a mark.
            send(std::string(trouble_sign) + error.what());
        }
    };
    std::vector<StudentMarks> results(submissions.size());
    std::size_t done = 0;
    run_isolated(submissions.size(), options.limits, work, [&](std::size_t job, const WorkerEnd& end) {
        results[job] = {submissions[job].student, marks_from(exercise, end, options.limits)};
        feedback.save_text(results[job]);
        if (options.on_progress) options.on_progress(++done);
    });
    return results;
}

}  // namespace warpchalk::grading
