// Marks many submissions at once, each in a process of its own.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "scenarios/grading/class/workers.hpp"
#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

struct MarkingOptions {
    WorkerLimits limits;
    // For each student's feedback and recordings; empty for none. Those of private inputs are kept apart.
    std::string feedback_folder;
    std::function<void(std::size_t done)> on_progress;
};

// In the submissions' order. Throws InputError if the reference fails, or the feedback cannot be saved.
std::vector<StudentMarks> mark_class(const Exercise& exercise, std::span<const Submission> submissions,
                                     const MarkingOptions& options);

}  // namespace warpchalk::grading
