#include "scenarios/grading/marker/tally.hpp"

#include <algorithm>

namespace warpchalk::grading {

using MarkResult = CriterionMark::Result;

Tally::Tally(const Exercise& exercise) : exercise_(exercise) {
    marks_.criteria.resize(exercise.criteria.size(), {.result = MarkResult::unseen});
}

bool Tally::is_open(std::size_t criterion) const {
    return marks_.criteria[criterion].result != MarkResult::failed ||
           exercise_.criteria[criterion].gives_partial_credit();
}

void Tally::note(std::size_t criterion, const JudgedRun& run, Judgement judgement) {
    CriterionMark& mark = marks_.criteria[criterion];
    if (exercise_.criteria[criterion].gives_partial_credit()) {
        const f64 share = !run.is_right ? 0 : judgement.fault ? judgement.share : 1;
        mark.shares.resize(exercise_.inputs.size(), 1);
        mark.shares[run.input] = std::min(mark.shares[run.input], share);
    }
    const bool had_failed = mark.result == MarkResult::failed;
    if (judgement.fault && (!had_failed || decides_step(criterion, run.input))) {
        mark.result = MarkResult::failed;
        mark.fault = std::move(*judgement.fault);
        mark.input = run.input;
        mark.schedule = run.schedule;
        mark.recording = run.recording;
    } else if (!had_failed && !run.is_right) {
        mark.result = MarkResult::waiting;
    } else if (mark.result == MarkResult::unseen) {
        mark.result = MarkResult::passed;
    }
}

// A budget's step goes by the input that does worst, so that is the one to tell of, unless it is private.
bool Tally::decides_step(std::size_t criterion, std::size_t input) const {
    const CriterionMark& mark = marks_.criteria[criterion];
    return !exercise_.criteria[criterion].per_input && !exercise_.inputs[input].is_private && !mark.shares.empty() &&
           mark.shares[input] < mark.shares[mark.input];
}

// One thread alone has no race and wastes no sector.
void Tally::withhold_all_but_output() {
    for (std::size_t i = 0; i < exercise_.criteria.size(); ++i) {
        if (exercise_.criteria[i].kind == Criterion::Kind::output) continue;
        CriterionMark& mark = marks_.criteria[i];
        if (mark.result == MarkResult::passed) mark.result = MarkResult::waiting;
        mark.shares.clear();
    }
}

Marks Tally::finish() && {
    if (is_serial(exercise_, marks_)) withhold_all_but_output();
    const bool all_earned = std::ranges::all_of(marks_.criteria, [](const CriterionMark& mark) {
        return mark.result == MarkResult::passed || mark.result == MarkResult::unseen;
    });
    marks_.status = all_earned ? Marks::Status::passed : Marks::Status::failed;
    return std::move(marks_);
}

}  // namespace warpchalk::grading
