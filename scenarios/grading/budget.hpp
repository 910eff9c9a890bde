// Budgets: limits on a measure of a run, such as its sectors per request.
#pragma once

#include <optional>

#include "scenarios/evaluate.hpp"
#include "scenarios/grading/answers.hpp"
#include "scenarios/grading/marks.hpp"
#include "scenarios/grading/trial.hpp"

namespace warpchalk::grading {

// A prediction's measures, `instructions`, and the counts of the JSON report, summed over the launches.
Vocabulary budget_vocabulary(const Scenario& scenario);

// Empty if the run is within the budget.
std::optional<Fault> budget_fault(const Exercise& exercise, const Criterion& criterion, const Outputs& right,
                                  Trial& trial);

}  // namespace warpchalk::grading
