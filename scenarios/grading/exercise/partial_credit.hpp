// What a criterion earns, which may be a part of its weight: by inputs passed, or by steps of a budget.
#pragma once

#include <string>

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/scenario/knobs/evaluate.hpp"

namespace warpchalk::grading {

// Every report of marks takes a criterion's points from here. A part is rounded to hundredths.
f64 earned(const Exercise& exercise, const Marks& marks, std::size_t criterion);

struct BudgetVerdict {
    f64 share = 1;
    std::string problem;  // Empty if the whole budget is met. It names the steps, which may depend on the input.
};

// Throws SourceError if a bound has no value.
BudgetVerdict judge_bounds(const Criterion& budget, f64 measured, NameScope& knobs);

// How a part came about, in sentences; empty unless one was earned. A student learns nothing of private inputs.
std::string credit_text(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);
// `explanation`, and then that.
std::string explanation_with_credit(const Exercise& exercise, const Marks& marks, std::size_t criterion,
                                    Audience audience);

}  // namespace warpchalk::grading
