#include "scenarios/grading/marker/marker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/marker/budget.hpp"
#include "scenarios/grading/marker/output_check.hpp"
#include "scenarios/grading/marker/serial_check.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::grading {
namespace {

using CriterionResult = CriterionMark::Result;

std::optional<Fault> first_bug(Trial& trial) {
    const std::vector<Finding>& findings = trial.report().findings;
    for (std::size_t i = 0; i < findings.size(); ++i)
        if (findings[i].severity != Severity::note && !is_unwritten_output(findings[i]))
            return finding_fault(trial.replay(), i);
    return std::nullopt;
}

class Marker {
public:
    Marker(const Exercise& exercise, const std::vector<Outputs>& answers, const SourceFile& source,
           const KernelCompiler& compiler)
        : exercise_(exercise), answers_(answers), source_(source), compiler_(compiler), tally_(exercise) {}

    Marks mark() && {
        for (std::size_t input = 0; input < exercise_.inputs.size(); ++input) {
            try {
                try_input(input);
            } catch (const InputError& error) {
                return refusal(input, error.what());
            } catch (const Unsupported& error) {
                return refusal(input, error.what());
            }
        }
        judge_serial_work_on_lesser_input();
        return std::move(tally_).finish();
    }

private:
    // A compiler's message could quote the macros of a private input.
    Marks refusal(std::size_t input, const char* reason) const {
        return unmarked(
            exercise_, Marks::Status::refused,
            exercise_.inputs[input].is_private ? "It cannot be compiled or launched with a private input." : reason);
    }

    bool is_largest(std::size_t input) const {
        const auto is_measured = [](const Outputs& outputs) { return outputs.work.has_value(); };
        return is_measured(answers_[input]) &&
               std::ranges::none_of(std::span(answers_).subspan(input + 1), is_measured);
    }

    void try_input(std::size_t input) {
        for (std::size_t schedule = 0; schedule < exercise_.schedules.size(); ++schedule) {
            Trial trial(exercise_, source_, exercise_.inputs[input], exercise_.schedules[schedule], compiler_);
            const JudgedRun run{input, schedule, outputs_are_right(exercise_, answers_[input], trial),
                                trial.recording()};
            if (run.is_right && schedule == 0 && answers_[input].work) largest_right_ = input;
            for (std::size_t criterion = 0; criterion < exercise_.criteria.size(); ++criterion)
                if (exercise_.criteria[criterion].covers(exercise_.inputs[input]) && tally_.is_open(criterion))
                    judge(criterion, run, trial);
            // Every criterion of this input is now failed or waiting.
            if (!run.is_right) return;
        }
    }

    void judge(std::size_t index, const JudgedRun& run, Trial& trial) {
        using Kind = Criterion::Kind;
        const Criterion& criterion = exercise_.criteria[index];
        const Outputs& answer = answers_[run.input];
        Judgement judgement;
        if (criterion.kind == Kind::parallel && run.is_right) {
            if (run.schedule != 0 || !is_largest(run.input)) return;
            judgement.fault = serial_fault(*answer.work, trial);
        }
        if (criterion.kind == Kind::findings) judgement.fault = first_bug(trial);
        if (criterion.kind == Kind::output && !run.is_right) judgement.fault = output_fault(exercise_, answer, trial);
        if (criterion.kind == Kind::budget && run.is_right && run.schedule == 0)
            judgement = judge_budget(exercise_, criterion, answer, trial);
        tally_.note(index, run, std::move(judgement));
    }

    // Serial work is judged on the largest input. A solution that fails there, as a slow one may, must not escape that
    // and earn by the other inputs: the largest that it gets right stands in.
    void judge_serial_work_on_lesser_input() {
        const std::vector<Criterion>& criteria = exercise_.criteria;
        const auto parallel = std::ranges::find(criteria, Criterion::Kind::parallel, &Criterion::kind);
        if (parallel == criteria.end() || !largest_right_ || is_largest(*largest_right_)) return;
        bool is_at_stake = false;
        for (std::size_t i = 0; i < criteria.size(); ++i)
            is_at_stake |= criteria[i].kind != Criterion::Kind::output && criteria[i].gives_partial_credit() &&
                           earned(exercise_, tally_.so_far(), i) != 0;
        if (!is_at_stake) return;
        const std::size_t input = *largest_right_;
        Trial trial(exercise_, source_, exercise_.inputs[input], exercise_.schedules.front(), compiler_);
        if (std::optional<Fault> fault = serial_fault(*answers_[input].work, trial))
            tally_.note(static_cast<std::size_t>(parallel - criteria.begin()), {input, 0, true, trial.recording()},
                        {std::move(fault)});
    }

    const Exercise& exercise_;
    const std::vector<Outputs>& answers_;
    const SourceFile& source_;
    const KernelCompiler& compiler_;
    Tally tally_;
    std::optional<std::size_t> largest_right_;  // Of the inputs on which the reference's work is known.
};

}  // namespace

Marks mark_source(const Exercise& exercise, const std::vector<Outputs>& answers, const SourceFile& source,
                  const KernelCompiler& compiler) {
    return Marker(exercise, answers, source, compiler).mark();
}

void check_reference(const Exercise& exercise, const std::vector<Outputs>& answers, const KernelCompiler& compiler) {
    if (exercise.reference)
        require_reference_passed(exercise, mark_source(exercise, answers, *exercise.reference, compiler));
}

void require_reference_passed(const Exercise& exercise, const Marks& marks) {
    if (marks.status == Marks::Status::passed) return;
    const auto failed = std::ranges::find(marks.criteria, CriterionResult::failed, &CriterionMark::result);
    if (failed == marks.criteria.end()) throw InputError(fmt::format("{}: {}", reference_file_name, marks.obstacle));
    const auto index = static_cast<std::size_t>(failed - marks.criteria.begin());
    throw InputError(fmt::format("{} fails the criterion '{}' of its own exercise. {}", reference_file_name,
                                 exercise.criteria[index].name,
                                 explanation(exercise, marks, index, Audience::teacher)));
}

}  // namespace warpchalk::grading
