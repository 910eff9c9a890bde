// Budgets: limits on a measure of a run, such as its sectors per request.
#pragma once

#include <optional>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/marker/answers.hpp"
#include "scenarios/grading/marker/trial.hpp"

namespace warpchalk::grading {

// Empty if the run is within the budget.
std::optional<Fault> budget_fault(const Exercise& exercise, const Criterion& criterion, const Outputs& right,
                                  Trial& trial);

}  // namespace warpchalk::grading
