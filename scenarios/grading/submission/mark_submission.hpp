// Marks what a student handed in. It is meant for a worker process, which it leaves unable to read most files.
#pragma once

#include <functional>

#include "scenarios/grading/answers.hpp"
#include "scenarios/grading/marks.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

// `scratch` is an empty folder. The recordings in the result show the student's files as they were written.
Marks mark_submission(const Exercise& exercise, const std::vector<Outputs>& answers, const Submission& submission,
                      const std::string& scratch, const std::function<void()>& on_compiled);

}  // namespace warpchalk::grading
