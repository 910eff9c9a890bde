#include "scenarios/grading/class/feedback_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/grading/class/roster.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "scenarios/grading/marker/trial.hpp"
#include "scenarios/grading/results/feedback_page.hpp"
#include "scenarios/grading/results/html_parts.hpp"
#include "scenarios/grading/results/marks_text.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* feedback_file_name = "feedback.txt";

std::string made_folder(const std::string& path) {
    std::error_code failed;
    std::filesystem::create_directories(path, failed);
    if (failed) throw InputError(fmt::format("cannot make the folder {}: {}", path, failed.message()));
    return path;
}

std::string recording_name(std::size_t criterion) {
    return fmt::format("criterion-{}.chalk", criterion + 1);
}

// No header that a student submits is given a name with a space.
std::string staged_path(const std::string& scratch, std::size_t criterion) {
    return fmt::format("{}/criterion {}", scratch, criterion);
}

}  // namespace

FeedbackFolder::FeedbackFolder(const Exercise& exercise, std::string path)
    : exercise_(exercise), path_(std::move(path)) {
    if (!path_.empty()) require_writable(made_folder(path_) + "/" + feedback_file_name);
}

std::string FeedbackFolder::folder_of(const std::string& student, bool is_private) const {
    return fmt::format("{}/{}/{}/", path_, is_private ? "private" : "students", folder_name_for(student));
}

std::string FeedbackFolder::page_of(const std::string& student, Audience audience) const {
    return folder_of(student, audience == Audience::teacher) + "feedback.html";
}

void FeedbackFolder::stage_recordings(const Marks& marks, const std::string& scratch) const {
    for (std::size_t i = 0; i < marks.criteria.size() && !path_.empty(); ++i) {
        const CriterionMark& mark = marks.criteria[i];
        if (!mark.recording) continue;
        FailurePlace place{mark.fault, instruction_limit(exercise_, mark.recording->settings)};
        place.fault.reason = explanation(exercise_, marks, i, Audience::teacher);
        const OptionalChunk chunk = failure_chunk(place);
        save_chalk(staged_path(scratch, i), *mark.recording, {&chunk, 1});
    }
}

void FeedbackFolder::save(StudentMarks& result, const std::string& scratch) const {
    if (path_.empty()) return;
    for (std::size_t i = 0; i < result.marks.criteria.size(); ++i) {
        CriterionMark& mark = result.marks.criteria[i];
        if (mark.result != CriterionMark::Result::failed || !is_file(staged_path(scratch, i))) continue;
        mark.recording_path =
            made_folder(folder_of(result.student, exercise_.inputs.at(mark.input).is_private)) + recording_name(i);
        save_file(mark.recording_path, read_file(staged_path(scratch, i), SandboxLimits{}.file_bytes));
    }
    save_text(result);
}

void FeedbackFolder::save_text(const StudentMarks& result) const {
    const std::vector<CriterionMark>& criteria = result.marks.criteria;
    for (const bool is_private : {false, true}) {
        const std::string folder = folder_of(result.student, is_private);
        std::error_code absent;
        bool has_recording = false;
        for (std::size_t i = 0; i < criteria.size(); ++i) {
            const bool is_current = criteria[i].recording_path == folder + recording_name(i);
            if (!is_current) std::filesystem::remove(folder + recording_name(i), absent);
            has_recording = has_recording || is_current;
        }
        const Audience audience = is_private ? Audience::teacher : Audience::student;
        const std::string page = page_of(result.student, audience);
        if (is_private && !has_recording) {
            std::filesystem::remove(page, absent);
            std::filesystem::remove(folder + feedback_file_name, absent);
            continue;
        }
        save_file(made_folder(folder) + feedback_file_name,
                  feedback_text(exercise_, result, {.audience = audience, .folder = folder}));
        save_file(page, html_document(feedback_title(exercise_, result), feedback_sheet(exercise_, result, audience)));
    }
}

}  // namespace warpchalk::grading
