// Each student's feedback on disk: students/NAME may be handed back whole, and private/NAME is the teacher's.
#pragma once

#include <string>

#include "scenarios/grading/class/class_marks.hpp"

namespace warpchalk::grading {

// With an empty path it saves nothing. All throw InputError.
class FeedbackFolder {
public:
    FeedbackFolder(const Exercise& exercise, std::string path);

    // One for each failed criterion, in the worker's scratch folder: it may write nowhere else.
    void stage_recordings(const Marks& marks, const std::string& scratch) const;
    // Notes the recordings' paths in the marks, and removes those of criteria that no longer fail.
    void save(StudentMarks& result, const std::string& scratch) const;
    // Where the page for this audience is saved, at first with words alone.
    std::string page_of(const std::string& student, Audience audience) const;

private:
    void save_text(const StudentMarks& result) const;
    std::string folder_of(const std::string& student, bool is_private) const;

    const Exercise& exercise_;
    std::string path_;
};

}  // namespace warpchalk::grading
