#include "scenarios/grading/program/program_budget.hpp"

#include <algorithm>

#include "scenarios/grading/exercise/program_rules.hpp"
#include "scenarios/scenario/run_scope.hpp"
#include "sim/model/estimate_sum.hpp"

namespace warpchalk::grading {
namespace {

class ProgramScope final : public NameScope {
public:
    ProgramScope(HostScope& knobs, Replay& replay, const MemoryUse& use)
        : replay_(replay), run_(knobs, replay), totals_(run_totals(replay.report(), {})) {
        run_.estimate_with([&replay]() -> const Report& { return replay.report(); });
        // A library's results are made by the host, for all that a replay can tell.
        u64 bytes = use.pinned_bytes;
        for (const HostEvent& event : replay.recording().events)
            if (const auto* call = std::get_if<host::LibraryCall>(&event.action))
                for (const host::LibraryCall::Result& result : call->results) bytes += result.place.bytes();
        u64 copies = 0;
        for (const TimedWork& work : replay.report().timeline->work) {
            const bool is_copy = work.kind == WorkKind::copy_in || work.kind == WorkKind::copy_out;
            if (is_copy || work.kind == WorkKind::migration) bytes += work.bytes;
            copies += is_copy ? 1 : 0;
        }
        totals_.insert(totals_.end(),
                       {{bytes_copied_name, bytes}, {copies_name, copies}, {launches_name, replay.launches().size()}});
    }

    Value look_up(const ExpressionNode& node) override {
        if (node.kind != ExpressionNode::Kind::name) return run_.look_up(node);
        if (node.word == copy_microseconds_name) return sum_of_timeline(replay_.report()).moving() * 1e6;
        if (node.word == busy_microseconds_name) return busy_microseconds();
        const auto total = std::ranges::find(totals_, node.word, &NamedCount::name);
        return total != totals_.end() ? static_cast<f64>(total->value) : run_.look_up(node);
    }

private:
    f64 busy_microseconds() const {
        const Report& report = replay_.report();
        if (std::ranges::count(report.timeline->work, WorkKind::library, &TimedWork::kind) != 0)
            throw ValueError("the time of a library's call cannot be worked out again");
        if (!sum_of_launches(report).is_whole()) throw ValueError("a kernel has no estimate");
        return sum_of_timeline(report).busy * 1e6;
    }

    Replay& replay_;
    RunScope run_;
    std::vector<NamedCount> totals_;
};

}  // namespace

f64 measure_program(const Criterion& budget, HostScope& knobs, Replay& replay, const MemoryUse& use) {
    ProgramScope scope(knobs, replay, use);
    return as_number(evaluate(*budget.measure.root, scope));
}

bool is_serial_work(const MemoryUse& solution, const MemoryUse& reference) {
    const auto threads = [](const MemoryUse& use) { return use.accesses / std::max<u64>(use.busiest, 1); };
    const auto lanes = [](const MemoryUse& use) { return use.accesses / std::max<u64>(use.requests, 1); };
    return solution.accesses != 0 && threads(reference) >= 64 &&
           (threads(solution) < 4 || (lanes(solution) < 2 && lanes(reference) >= 16));
}

}  // namespace warpchalk::grading
