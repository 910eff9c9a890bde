#include "scenarios/grading/class/step_pages.hpp"

#include <map>
#include <set>

#include "scenarios/grading/class/feedback_folder.hpp"
#include "scenarios/grading/results/feedback_page.hpp"
#include "sim/base/files.hpp"
#include "sim/base/terminal_text.hpp"

namespace warpchalk::grading {
namespace {

struct StepPage {
    const StudentMarks* result = nullptr;
    Audience audience = Audience::student;
    std::vector<std::string> recordings;
    std::map<std::size_t, std::size_t> recording_of;  // By criterion. Those that fail for one reason share theirs.
    bool has_private = false;
};

StepPage step_page(const Exercise& exercise, const StudentMarks& result, Audience audience) {
    StepPage page{&result, audience};
    std::map<std::string, std::size_t> by_reason;
    for (std::size_t i = 0; i < result.marks.criteria.size(); ++i) {
        const CriterionMark& mark = result.marks.criteria[i];
        if (mark.recording_path.empty() || is_withheld(exercise, mark, audience)) continue;
        const auto [known, is_new] =
            by_reason.try_emplace(explanation(exercise, result.marks, i, audience), page.recordings.size());
        if (is_new) page.recordings.push_back(mark.recording_path);
        page.recording_of[i] = known->second;
        page.has_private = page.has_private || exercise.inputs[mark.input].is_private;
    }
    return page;
}

std::string painted(const Exercise& exercise, const StepPage& page, const StepsPainter& paint) {
    const auto cover = [&](const std::vector<std::size_t>& numbers) {
        std::map<std::size_t, std::size_t> pictures;
        for (const auto& [criterion, recording] : page.recording_of) pictures[criterion] = numbers.at(recording);
        return feedback_sheet(exercise, *page.result, page.audience, pictures);
    };
    return paint(printable(feedback_title(exercise, *page.result)), page.recordings, cover);
}

}  // namespace

std::vector<std::string> add_step_pictures(const Exercise& exercise, std::span<const StudentMarks> results,
                                           const MarkingOptions& options, const StepsPainter& paint) {
    std::vector<StepPage> pages;
    for (const StudentMarks& result : results) {
        if (StepPage own = step_page(exercise, result, Audience::student); !own.recordings.empty())
            pages.push_back(std::move(own));
        if (StepPage teachers = step_page(exercise, result, Audience::teacher); teachers.has_private)
            pages.push_back(std::move(teachers));
    }
    const FeedbackFolder folder(exercise, options.feedback_folder);
    std::set<std::string> undrawn;
    run_isolated(
        pages.size(), options.limits,
        [&](std::size_t job, const std::string&, const Send& send) { send(painted(exercise, pages[job], paint)); },
        [&](std::size_t job, const std::string&, const WorkerEnd& end) {
            const std::string& student = pages[job].result->student;
            if (end.finished) return save_file(folder.page_of(student, pages[job].audience), end.output);
            undrawn.insert(student);
        });
    return {undrawn.begin(), undrawn.end()};
}

}  // namespace warpchalk::grading
