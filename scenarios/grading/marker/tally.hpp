// Folds how each run does against each criterion into a solution's marks, whatever made the runs.
#pragma once

#include <memory>
#include <optional>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

struct JudgedRun {
    std::size_t input = 0;
    std::size_t schedule = 0;
    bool is_right = false;  // Its output. Otherwise it earns nothing.
    std::shared_ptr<const Recording> recording;
};

// How one run does against one criterion.
struct Judgement {
    std::optional<Fault> fault;
    f64 share = 0;  // Of the weight, earned despite the fault: by a budget's step.
};

class Tally {
public:
    explicit Tally(const Exercise& exercise);

    // Whether another run can still change the criterion's mark.
    bool is_open(std::size_t criterion) const;
    // For each open criterion that covers the input. Public inputs come first.
    void note(std::size_t criterion, const JudgedRun& run, Judgement judgement);

    const Marks& so_far() const { return marks_; }
    // With the status, and without what serial work does not earn.
    Marks finish() &&;

private:
    bool decides_step(std::size_t criterion, std::size_t input) const;
    void withhold_all_but_output();

    const Exercise& exercise_;
    Marks marks_;
};

}  // namespace warpchalk::grading
