// A whole program within what one student handed in.
#pragma once

#include <string>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/program/program_answers.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

struct ProgramFiles {
    std::string main;      // As the student called it.
    FolderContents files;  // Where the exercise expects them.
};

// Throws InputError, saying why, if there is no solution; and Unsupported past a limit.
ProgramFiles program_files(const Exercise& exercise, const Submission& submission);

// A solution that is missing or does not build is refused.
Marks mark_program_submission(const Exercise& exercise, const ProgramAnswers& answers, const Submission& submission,
                              u64 memory_bytes, const std::function<void()>& on_built);

}  // namespace warpchalk::grading
