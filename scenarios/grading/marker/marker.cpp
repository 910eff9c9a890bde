#include "scenarios/grading/marker/marker.hpp"

#include <fmt/format.h>

#include <algorithm>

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
        if (findings[i].severity != Severity::note && !is_unwritten_output(findings[i])) return finding_fault(trial, i);
    return std::nullopt;
}

class Marker {
public:
    Marker(const Exercise& exercise, const std::vector<Outputs>& answers, const SourceFile& source,
           const KernelCompiler& compiler)
        : exercise_(exercise), answers_(answers), source_(source), compiler_(compiler) {
        marks_.criteria.resize(exercise.criteria.size(), {.result = CriterionResult::unseen});
    }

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
        withhold_if_serial();
        const bool all_earned = std::ranges::all_of(marks_.criteria, [](const CriterionMark& mark) {
            return mark.result == CriterionResult::passed || mark.result == CriterionResult::unseen;
        });
        marks_.status = all_earned ? Marks::Status::passed : Marks::Status::failed;
        return std::move(marks_);
    }

private:
    // A compiler's message could quote the macros of a private input.
    Marks refusal(std::size_t input, const char* reason) const {
        return unmarked(
            exercise_, Marks::Status::refused,
            exercise_.inputs[input].is_private ? "It cannot be compiled or launched with a private input." : reason);
    }

    // One thread alone has no race and wastes no sector.
    void withhold_if_serial() {
        if (!is_serial(exercise_, marks_)) return;
        for (std::size_t i = 0; i < exercise_.criteria.size(); ++i) {
            CriterionResult& result = marks_.criteria[i].result;
            if (result == CriterionResult::passed && exercise_.criteria[i].kind != Criterion::Kind::output)
                result = CriterionResult::waiting;
        }
    }

    bool is_largest(std::size_t input) const {
        const auto is_measured = [](const Outputs& outputs) { return outputs.work.has_value(); };
        return is_measured(answers_[input]) &&
               std::ranges::none_of(std::span(answers_).subspan(input + 1), is_measured);
    }

    void try_input(std::size_t input) {
        for (std::size_t schedule = 0; schedule < exercise_.schedules.size(); ++schedule) {
            Trial trial(exercise_, source_, exercise_.inputs[input], exercise_.schedules[schedule], compiler_);
            const bool right = outputs_are_right(exercise_, answers_[input], trial);
            for (std::size_t criterion = 0; criterion < exercise_.criteria.size(); ++criterion)
                if (exercise_.criteria[criterion].covers(exercise_.inputs[input]))
                    judge(criterion, trial, right, input, schedule);
            // Every criterion of this input is now failed or waiting.
            if (!right) return;
        }
    }

    void judge(std::size_t index, Trial& trial, bool right, std::size_t input, std::size_t schedule) {
        const Criterion& criterion = exercise_.criteria[index];
        CriterionMark& mark = marks_.criteria[index];
        if (mark.result == CriterionResult::failed) return;
        std::optional<Fault> fault;
        if (criterion.kind == Criterion::Kind::parallel && right) {
            if (schedule != 0 || !is_largest(input)) return;
            fault = serial_fault(*answers_[input].work, trial);
        }
        if (criterion.kind == Criterion::Kind::findings) fault = first_bug(trial);
        if (criterion.kind == Criterion::Kind::output && !right)
            fault = output_fault(exercise_, answers_[input], trial);
        if (criterion.kind == Criterion::Kind::budget && right && schedule == 0)
            fault = budget_fault(exercise_, criterion, answers_[input], trial);
        if (fault) {
            mark = {CriterionResult::failed, std::move(*fault), input, schedule, trial.recording()};
        } else if (!right) {
            mark.result = CriterionResult::waiting;
        } else if (mark.result == CriterionResult::unseen) {
            mark.result = CriterionResult::passed;
        }
    }

    const Exercise& exercise_;
    const std::vector<Outputs>& answers_;
    const SourceFile& source_;
    const KernelCompiler& compiler_;
    Marks marks_;
};

}  // namespace

Marks mark_source(const Exercise& exercise, const std::vector<Outputs>& answers, const SourceFile& source,
                  const KernelCompiler& compiler) {
    return Marker(exercise, answers, source, compiler).mark();
}

void check_reference(const Exercise& exercise, const std::vector<Outputs>& answers, const KernelCompiler& compiler) {
    if (!exercise.reference) return;
    const Marks marks = mark_source(exercise, answers, *exercise.reference, compiler);
    if (marks.status == Marks::Status::passed) return;
    const auto failed = std::ranges::find(marks.criteria, CriterionResult::failed, &CriterionMark::result);
    if (failed == marks.criteria.end()) throw InputError(fmt::format("{}: {}", reference_file_name, marks.obstacle));
    const auto index = static_cast<std::size_t>(failed - marks.criteria.begin());
    throw InputError(fmt::format("{} fails the criterion '{}' of its own exercise. {}", reference_file_name,
                                 exercise.criteria[index].name,
                                 explanation(exercise, marks, index, Audience::teacher)));
}

}  // namespace warpchalk::grading
