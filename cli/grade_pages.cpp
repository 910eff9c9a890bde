#include "cli/grade_pages.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "cli/console.hpp"
#include "cli/window.hpp"
#include "scenarios/grading/class/class_times.hpp"
#include "scenarios/grading/class/feedback_folder.hpp"
#include "scenarios/grading/class/file_names.hpp"
#include "sim/base/files.hpp"
#include "sim/base/terminal_text.hpp"

namespace warpchalk::cli {

void draw_failing_steps(const grading::Exercise& exercise, std::span<const grading::StudentMarks> results,
                        const grading::MarkingOptions& marking) {
    const grading::StepsPainter paint = steps_painter();
    if (!paint) return;
    const std::vector<std::string> undrawn = grading::add_step_pictures(exercise, results, marking, paint);
    if (undrawn.empty()) return;
    print_message(fmt::format(
        "warpchalk: the failing steps of {} could not be drawn, so feedback.html has only words. `warpchalk export` of "
        "a recording may say why.\n",
        printable(grading::some_of(undrawn))));
}

void save_class_page(const ClassPageOrder& order, const grading::Exercise& exercise,
                     std::span<const grading::Submission> submissions, std::vector<grading::StudentMarks> results,
                     const grading::MarkingOptions& marking) {
    namespace fs = std::filesystem;
    grading::ClassPageOptions options{order.audience, estimate_times(exercise, submissions, results, marking.limits)};
    if (order.shard.parts > 1) options.part = fmt::format("{} of {}", order.shard.part, order.shard.parts);
    const grading::FeedbackFolder feedback(exercise, marking.feedback_folder);
    if (!marking.feedback_folder.empty() && order.path != standard_output_path) {
        options.feedback_path = [&](const std::string& student) {
            return fs::relative(feedback.page_of(student, grading::Audience::student),
                                fs::absolute(order.path).parent_path())
                .string();
        };
    }
    save_file(order.path, class_page(exercise, results, options));
}

}  // namespace warpchalk::cli
