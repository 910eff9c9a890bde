// Each student's feedback on disk: students/NAME may be handed back whole, and private/NAME is the teacher's.
#pragma once

#include <string>

#include "scenarios/grading/class/class_marks.hpp"

namespace warpchalk::grading {

// With an empty path it saves nothing. All throw InputError.
class FeedbackFolder {
public:
    FeedbackFolder(const Exercise& exercise, std::string path);

    // One for each failed criterion. It notes their paths in the marks.
    void save_recordings(const std::string& student, Marks& marks) const;
    // Also removes what an earlier marking left for a criterion that no longer fails.
    void save_text(const StudentMarks& result) const;

private:
    std::string folder_of(const std::string& student, bool is_private) const;

    const Exercise& exercise_;
    std::string path_;
};

}  // namespace warpchalk::grading
