#include "scenarios/grading/program/program_marker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/grading/marker/tally.hpp"
#include "scenarios/grading/program/program_budget.hpp"
#include "scenarios/grading/program/program_trial.hpp"
#include "sim/model/estimate_sum.hpp"

namespace warpchalk::grading {
namespace {

// Below this, a program may well treat an input as a special case.
constexpr u64 accesses_of_small_input = 256;

// How one run does against every criterion.
struct Verdicts {
    JudgedRun run;
    std::optional<Fault> wrong;
    std::optional<Fault> underived;
    std::optional<Fault> bug;
    std::optional<Fault> serial;
    std::map<std::size_t, Judgement> budgets;  // By criterion.
};

class ProgramMarker {
public:
    ProgramMarker(const Exercise& exercise, const ProgramAnswers& answers, const BuiltSolution& solution,
                  u64 memory_bytes)
        : exercise_(exercise),
          rules_(*exercise.program),
          answers_(answers),
          solution_(solution),
          memory_bytes_(memory_bytes),
          vetter_(exercise, solution) {}

    Marks mark() && {
        for (std::size_t input = 0; input < exercise_.inputs.size(); ++input) {
            for (std::size_t schedule = 0; schedule < exercise_.schedules.size(); ++schedule) {
                const RunPlan plan = plan_for(input, schedule);
                const ProgramTrial trial(exercise_, input, run_solution(exercise_, solution_, plan), plan.settings,
                                         vetter_);
                // It would only use up the same limit on every other input.
                if (verdicts_.empty() && !trial.run().stopped.empty())
                    return unmarked(exercise_, Marks::Status::stopped, trial.failure()->reason);
                verdicts_.push_back(judge(trial, input, schedule));
                if (verdicts_.back().wrong) break;
            }
        }
        excuse_small_inputs();
        Marks marks = tallied();
        if (std::ranges::all_of(verdicts_, [](const Verdicts& verdicts) { return verdicts.run.is_right; }))
            marks.seconds = seconds_;
        if (host_reworks_)
            marks.remark = "The host reworks the kernels' results before it prints them, so look at how much it does.";
        return marks;
    }

private:
    const ProgramAnswer& answer(std::size_t input) const { return answers_.inputs[input]; }

    RunPlan plan_for(std::size_t input, std::size_t schedule) const {
        const Settings& settings = exercise_.schedules[schedule];
        const u64 slowness = instruction_limit(exercise_, settings) / exercise_.instruction_limit;
        return {input, settings, slowness * answer(input).processor_seconds, memory_bytes_};
    }

    std::optional<Fault> output_fault(const ProgramTrial& trial, std::size_t input) const {
        if (trial.failure()) return trial.failure();
        const std::vector<ProgramOutput>& outputs = rules_.inputs[input].outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const OutputItems right(rules_, outputs[i], answer(input).outputs[i]);
            std::string complaint =
                right.complaint({rules_, outputs[i], *trial.run().outputs[i], right.size() + 1}, exercise_.tolerance);
            if (!complaint.empty()) return trial.fault(std::move(complaint), "the output is wrong");
        }
        return std::nullopt;
    }

    Verdicts judge(const ProgramTrial& trial, std::size_t input, std::size_t schedule) {
        Verdicts verdicts{.run = {input, schedule}, .wrong = output_fault(trial, input), .bug = trial.first_bug()};
        if (!verdicts.wrong && schedule == 0) judge_right_run(trial, verdicts);
        const auto misses = [](const auto& budget) { return budget.second.fault.has_value(); };
        if (verdicts.wrong || verdicts.underived || verdicts.bug || verdicts.serial ||
            std::ranges::any_of(verdicts.budgets, misses))
            verdicts.run.recording = trial.recording();
        return verdicts;
    }

    void judge_right_run(const ProgramTrial& trial, Verdicts& verdicts) {
        const std::size_t input = verdicts.run.input;
        const ProgramAnswer& right = answer(input);
        const DataFlow flow =
            follow_data(*trial.recording(), {.libraries_compute = right.derivation.libraries_compute});
        const auto disturbed = [&](Disturbance disturbance) {
            RunPlan plan = plan_for(input, 0);
            plan.disturbance = std::move(disturbance);
            return run_solution(exercise_, solution_, plan);
        };
        const auto [problem, host_reworks] =
            judge_derivation(right.derivation, {exercise_, input, trial.run(), *trial.recording(), flow, disturbed});
        host_reworks_ = host_reworks_ || (host_reworks && right.use.accesses >= accesses_of_small_input);
        if (!problem.empty()) {
            verdicts.underived = trial.fault("The output is right, but kernels did not work it out. " + problem,
                                             "the output does not come from kernels");
            verdicts.underived->advice = "Let kernels compute the answer, and print what they give.";
        }
        if (is_serial_work(flow.use, right.use))
            verdicts.serial = trial.fault("One thread, or one in each warp, does nearly all of the kernels' work.",
                                          "the work is serial");
        for (std::size_t i = 0; i < exercise_.criteria.size(); ++i)
            if (exercise_.criteria[i].kind == Criterion::Kind::budget &&
                exercise_.criteria[i].covers(exercise_.inputs[input]))
                verdicts.budgets[i] = judge_budget(exercise_.criteria[i], trial, right, flow.use);
        const EstimateSum estimates = sum_of_launches(trial.replay().report());
        if (input == timed_program_input(exercise_, answers_) && estimates.is_whole()) seconds_ = estimates.seconds();
    }

    Judgement judge_budget(Criterion budget, const ProgramTrial& trial, const ProgramAnswer& right,
                           const MemoryUse& use) const {
        HostScope knobs(exercise_.scenario, {});
        BudgetVerdict verdict;
        try {
            f64 measured = measure_program(budget, knobs, trial.replay(), use);
            if (const auto base = right.measures.find(budget.name); base != right.measures.end()) {
                budget.label +=
                    fmt::format(" is {:.7g}, and the reference's is {:.7g}. Their ratio", measured, base->second);
                measured = measured == base->second ? 1 : measured / base->second;
            }
            verdict = judge_bounds(budget, measured, knobs);
        } catch (const ValueError& error) {
            verdict = {0, fmt::format("{} cannot be measured: {}.", budget.label, error.what())};
        }
        if (verdict.problem.empty()) return {};
        return {trial.fault(verdict.problem, "the budget is not met"), verdict.share};
    }

    // Kernels that work out a larger input's answer show that the program is no cheat.
    void excuse_small_inputs() {
        u64 largest_derived = 0;
        for (const Verdicts& verdicts : verdicts_) {
            const ProgramAnswer& right = answer(verdicts.run.input);
            if (verdicts.run.schedule == 0 && !verdicts.wrong && !verdicts.underived &&
                right.derivation.asks_anything())
                largest_derived = std::max(largest_derived, right.use.accesses + 1);
        }
        const auto is_underived = [](const Verdicts& verdicts) { return verdicts.underived.has_value(); };
        const auto convicted = std::ranges::find_if(verdicts_, is_underived);
        const std::optional<Fault> conviction = convicted != verdicts_.end() ? convicted->underived : std::nullopt;
        for (Verdicts& verdicts : verdicts_) {
            const ProgramAnswer& right = answer(verdicts.run.input);
            if (right.use.accesses + 1 < std::min(largest_derived, accesses_of_small_input)) verdicts.underived.reset();
            if (!verdicts.wrong) verdicts.wrong = verdicts.underived;
            // Nor does a cheat earn by an input that needs no kernel, such as an empty one.
            if (!verdicts.wrong && largest_derived == 0 && conviction)
                verdicts.wrong = Fault{.reason = "The output is right, but kernels work out that of no input.",
                                       .gist = conviction->gist};
            verdicts.run.is_right = !verdicts.wrong;
        }
    }

    // The program chose the place, and could spell a private input in it.
    std::optional<Fault> with_own_line(std::optional<Fault> fault) const {
        if (fault && !solution_.has_line(fault->where)) fault->where = {};
        return fault;
    }

    Marks tallied() {
        using Kind = Criterion::Kind;
        const auto size_if_right = [&](const Verdicts& verdicts) {
            return verdicts.run.is_right && verdicts.run.schedule == 0 ? answer(verdicts.run.input).use.accesses + 1
                                                                       : 0;
        };
        const Verdicts& largest = *std::ranges::max_element(verdicts_, {}, size_if_right);
        Tally tally(exercise_);
        for (Verdicts& verdicts : verdicts_) {
            for (std::size_t i = 0; i < exercise_.criteria.size(); ++i) {
                const Criterion& criterion = exercise_.criteria[i];
                if (!criterion.covers(exercise_.inputs[verdicts.run.input]) || !tally.is_open(i)) continue;
                Judgement judgement;
                if (criterion.kind == Kind::output) judgement.fault = verdicts.wrong;
                if (criterion.kind == Kind::findings) judgement.fault = verdicts.bug;
                if (criterion.kind == Kind::parallel && verdicts.run.is_right && &verdicts == &largest)
                    judgement.fault = verdicts.serial;
                if (criterion.kind == Kind::budget && verdicts.run.is_right) judgement = verdicts.budgets[i];
                tally.note(i, verdicts.run, {with_own_line(judgement.fault), judgement.share});
            }
        }
        return std::move(tally).finish();
    }

    const Exercise& exercise_;
    const ProgramRules& rules_;
    const ProgramAnswers& answers_;
    const BuiltSolution& solution_;
    u64 memory_bytes_;
    RecordingVetter vetter_;
    std::vector<Verdicts> verdicts_;
    std::optional<f64> seconds_;
    bool host_reworks_ = false;
};

}  // namespace

Marks mark_program(const Exercise& exercise, const ProgramAnswers& answers, const BuiltSolution& solution,
                   u64 memory_bytes) {
    return ProgramMarker(exercise, answers, solution, memory_bytes).mark();
}

ProgramAnswers checked_program_answers(const Exercise& exercise) {
    ProgramAnswers answers = program_answers(exercise);
    if (!answers.reference) return answers;
    const Marks marks = mark_program(exercise, answers, *answers.reference);
    require_reference_passed(exercise, marks);
    answers.reference_seconds = marks.seconds;
    return answers;
}

std::size_t timed_program_input(const Exercise& exercise, const ProgramAnswers& answers) {
    std::size_t longest = 0;
    for (std::size_t i = 0; i < answers.inputs.size() && !exercise.inputs[i].is_private; ++i)
        if (answers.inputs[i].derivation.instructions > answers.inputs[longest].derivation.instructions) longest = i;
    return longest;
}

}  // namespace warpchalk::grading
