// Marks what a student handed in.
#pragma once

#include <functional>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/marker/answers.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

struct MarkingStages {
    // From then on, only the scratch folder and the toolkit are read. Says whether it has confined this process to
    // them.
    std::function<bool()> on_staged = [] { return false; };
    std::function<void()> on_compiled = [] {};
};

// Why marking refuses a solution that could not be extracted or compiled, for its author.
std::string obstacle_text(const std::runtime_error& error, const Solution& solution);

// `scratch` is an empty folder. The recordings in the result show the student's files as they were written.
// Throws InputError if `scratch` cannot be written, which is no fault of the student's.
Marks mark_submission(const Exercise& exercise, const std::vector<Outputs>& answers, const Submission& submission,
                      const std::string& scratch, const MarkingStages& stages = {});

}  // namespace warpchalk::grading
