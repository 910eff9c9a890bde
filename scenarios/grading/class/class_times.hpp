// Estimates how long a class's right solutions would take. It follows the marking, so it can cost nobody a mark.
#pragma once

#include <span>

#include "scenarios/grading/class/workers.hpp"
#include "scenarios/grading/results/class_page.hpp"
#include "scenarios/grading/submission/submission.hpp"

namespace warpchalk::grading {

// Sets Marks::seconds, on the public input that takes the reference longest. `results` goes by `submissions`.
TimedInput estimate_times(const Exercise& exercise, std::span<const Submission> submissions,
                          std::span<StudentMarks> results, const WorkerLimits& limits);

}  // namespace warpchalk::grading
