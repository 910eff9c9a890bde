#include "gui/model/session/view_stops.hpp"

#include <algorithm>
#include <set>

#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

class StepFinder final : public Observer {
public:
    StepFinder(Position from, FunctionRef<bool(const InstructionDesc&)> wanted)
        : Observer(0), position_(from), wanted_(wanted) {
        follow(true);
    }

    void on_executed(const WarpView& warp, const Executed& /*executed*/) override {
        ++position_;
        if (!wanted_(warp.kernel().info[warp.pc()])) return;
        if (!first) first = position_;
        last = position_;
    }

    std::optional<Position> first;
    std::optional<Position> last;

private:
    Position position_;
    FunctionRef<bool(const InstructionDesc&)> wanted_;
};

bool may_hold_step(const Replay& replay, Span span, FunctionRef<bool(const InstructionDesc&)> wanted) {
    std::set<const Kernel*> seen;
    return std::ranges::any_of(replay.launches(), [&](const LaunchSpan& one) {
        const Kernel* kernel = one.launch->kernel;
        return one.steps.end > span.begin && one.steps.begin < span.end && seen.insert(kernel).second &&
               std::ranges::any_of(kernel->info, wanted);
    });
}

bool ends_copies(const InstructionDesc& instruction) {
    return instruction.kind != OpKind::access && instruction.copy.action != CopyStep::Action::none;
}

}  // namespace

bool is_exchange(const InstructionDesc& instruction) {
    return instruction.kind == OpKind::warp_sync && instruction.read_as(OperandRole::exchanged) != nullptr;
}

bool shows_more_than_accesses(const Session& session) {
    const std::optional<Step>& step = session.moment.step;
    return step && (session.view == "registers" ||
                    (session.view == "memory" && ends_copies(step->launch->kernel->info[step->pc])));
}

bool stops_at(const Session& session, const InstructionDesc& instruction) {
    if (session.unit != Unit::access) return false;
    if (ends_copies(instruction)) return session.view == "memory";
    return (instruction.is_matrix || is_exchange(instruction)) && session.view == "registers";
}

std::optional<Position> find_step(Run& run, Span span, Way way, FunctionRef<bool(const InstructionDesc&)> wanted) {
    // A run plays only forwards, and cannot be stopped by what it finds.
    constexpr u64 stretch = 40'000;
    if (!may_hold_step(run.replay, span, wanted)) return std::nullopt;
    while (span.begin < span.end) {
        const u64 steps = std::min(stretch, span.end - span.begin);
        const Position begin = way == Way::forwards ? span.begin : span.end - steps;
        StepFinder finder(begin, wanted);
        run.replay.watch({begin, begin + steps}, finder);
        if (finder.first) return way == Way::forwards ? finder.first : finder.last;
        span = way == Way::forwards ? Span{begin + steps, span.end} : Span{span.begin, begin};
    }
    return std::nullopt;
}

std::optional<Position> stop_within(const Session& session, Span span, Way way) {
    return find_step(*session.run, span, way,
                     [&](const InstructionDesc& instruction) { return stops_at(session, instruction); });
}

}  // namespace warpchalk::gui
