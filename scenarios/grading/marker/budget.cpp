#include "scenarios/grading/marker/budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/marker/output_check.hpp"
#include "scenarios/grading/marker/side_traffic.hpp"
#include "scenarios/scenario/measure.hpp"
#include "scenarios/scenario/run_scope.hpp"
#include "sim/model/estimate_sum.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/report/estimate_text.hpp"
#include "sim/report/traffic_kinds.hpp"

namespace warpchalk::grading {
namespace {

// The steps that one name in a measure counts.
struct CountedSteps {
    std::optional<Space> space;
    std::optional<AccessKind> kind;
    std::string buffer;
    bool branches = false;

    bool includes(const Step& step, const WarpView& warp) const {
        if (branches) return step.conditional && step.taken != 0 && step.taken != step.active;
        if (!step.is_access_step || !step.access || step.access->request.lanes == 0) return false;
        const StepAccess& access = *step.access;
        if ((space && access.space != *space) || (kind && access.request.kind != *kind)) return false;
        const std::optional<Region>& region = access.regions[lowest_lane(access.request.lanes)];
        return buffer.empty() ||
               (region && region->space == Space::global && warp.allocation(region->id).name == buffer);
    }
};

CountedSteps steps_counted_by(std::string_view count) {
    for (const TrafficKind& traffic : traffic_kinds) {
        if (!count.starts_with(fmt::format("{}_{}_", traffic.space_name(), traffic.access))) continue;
        return {traffic.space, traffic.access == "load"    ? AccessKind::load
                               : traffic.access == "store" ? AccessKind::store
                                                           : AccessKind::atomic};
    }
    return {.branches = count.ends_with("branches")};
}

f64 local_bytes(Replay& replay) {
    u64 bytes = 0;
    replay.play({0, replay.end()}, [&](const Step& step, const WarpView&) {
        if (step.access && step.access->space == Space::local)
            bytes += u64{step.access->request.width} * lane_count(step.access->request.lanes);
        return true;
    });
    return static_cast<f64>(bytes);
}

class BudgetScope final : public NameScope {
public:
    BudgetScope(const Exercise& exercise, const Outputs& right, Trial& trial, const SideTraffic& side)
        : replay_(trial.replay()),
          side_(side),
          side_counts_(side.counts()),
          run_(trial.host(), trial.replay(), std::bind_front(&SideTraffic::play, &side)),
          totals_(run_totals(trial.report(), side_counts_)) {
        run_.estimate_with([&exercise, &right, &trial, this]() -> const Report& {
            // Code that skipped its work when optimised would meet any budget.
            if (timed_ == nullptr && !outputs_are_right(exercise, right, trial.optimised()))
                throw ValueError("the optimised build, from which estimates come, does not give the right output");
            timed_ = &trial.optimised().report();
            return *timed_;
        });
    }

    Value look_up(const ExpressionNode& node) override {
        const auto total = std::ranges::find(totals_, node.word, &NamedCount::name);
        if (node.kind == ExpressionNode::Kind::name && total != totals_.end()) {
            counted_.push_back(steps_counted_by(node.word));
            return static_cast<f64>(total->value);  // So that one count divided by another is not rounded down.
        }
        if (node.kind == ExpressionNode::Kind::name && node.word == local_bytes_name) return local_bytes(replay_);
        if (const std::optional<Measure> measure = read_measure(node);
            measure && measure->subject != Measure::Subject::estimate)
            counted_.push_back(
                {.kind = measure->kind, .buffer = measure->name, .branches = measure->field.ends_with("branches")});
        return run_.look_up(node);
    }

    bool has_side_traffic() const { return !counted_.empty() && side_counts_ != Counts{}; }

    // Says what limits the kernels, and blames the line that takes longest.
    void explain_estimate(Fault& fault) const {
        const EstimateSum sum = timed_ != nullptr ? sum_of_launches(*timed_) : EstimateSum{};
        if (!sum.is_whole()) return;
        const KernelEstimate total = sum.total();
        fault.reason += fmt::format(" This is an estimate for the optimised build on {}. {}",
                                    timed_machine_text(timed_->settings), limit_sentence(total));
        if (!fault.where.known() && !total.lines.empty())
            fault.where = std::ranges::max_element(total.lines, {}, &LineTime::seconds)->where;
    }

    // The first of the most wasteful steps that were counted.
    void find_worst_step(Replay& replay, Fault& fault) const {
        std::optional<u64> worst;
        fault.position = run_.shown_at().value_or(replay.end());
        for (const CountedSteps& steps : counted_) {
            side_.play({0, replay.end()}, steps.kind, [&](const Step& step, const WarpView& warp) {
                if (!steps.includes(step, warp)) return true;
                const u64 excess = step.access ? step.access->cost.transactions - step.access->cost.ideal : 0;
                if (worst && (excess < *worst || (excess == *worst && step.position >= fault.position))) return true;
                worst = excess;
                fault.position = step.position;
                fault.where = *step.where;
                fault.view = step.access ? "memory" : "divergence";
                return true;
            });
        }
    }

private:
    Replay& replay_;
    const SideTraffic& side_;
    Counts side_counts_;
    RunScope run_;
    std::vector<NamedCount> totals_;
    std::vector<CountedSteps> counted_;
    const Report* timed_ = nullptr;
};

BudgetVerdict budget_verdict(const Criterion& criterion, BudgetScope& scope, HostScope& knobs) {
    f64 measured = 0;
    try {
        measured = as_number(evaluate(*criterion.measure.root, scope));
    } catch (const ValueError& error) {
        return {0, fmt::format("{} cannot be measured: {}.", criterion.label, error.what())};
    }
    return judge_bounds(criterion, measured, knobs);
}

}  // namespace

Judgement judge_budget(const Exercise& exercise, const Criterion& criterion, const Outputs& right, Trial& trial) {
    const SideTraffic side(exercise, right.atomic_targets, trial);
    BudgetScope scope(exercise, right, trial, side);
    const auto [share, problem] = budget_verdict(criterion, scope, trial.host());
    if (problem.empty()) return {};
    Fault fault{.reason = problem, .gist = "the budget is not met"};
    if (scope.has_side_traffic())
        fault.advice = "Atomics, textures and copies count as the loads and stores that they replace.";
    scope.find_worst_step(trial.replay(), fault);
    scope.explain_estimate(fault);
    return {std::move(fault), share};
}

}  // namespace warpchalk::grading
