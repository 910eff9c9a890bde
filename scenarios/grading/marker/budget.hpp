// Budgets: limits on a measure of a run, such as its sectors per request.
#pragma once

#include "scenarios/grading/marker/answers.hpp"
#include "scenarios/grading/marker/tally.hpp"
#include "scenarios/grading/marker/trial.hpp"

namespace warpchalk::grading {

Judgement judge_budget(const Exercise& exercise, const Criterion& criterion, const Outputs& right, Trial& trial);

}  // namespace warpchalk::grading
