#include "gui/model/run/landmarks.hpp"

#include <algorithm>

namespace warpchalk::gui {
namespace {

constexpr u64 most_ticks = 250;
constexpr u64 most_instructions_ticked = 100'000;
// Each of these costs a seek.
constexpr std::size_t most_launches_ticked = 24;
constexpr std::size_t most_findings_ticked = 40;

Landmark landmark_at(Replay& replay, Landmark::Kind kind, Position position, Unit unit) {
    const u64 number = replay.number_at(unit, position);
    replay.seek(position);
    return {kind, position, steps_taken(number, replay.step(), unit)};
}

std::vector<Landmark> accesses_and_barriers(Replay& replay, Unit unit) {
    std::vector<Landmark> marks;
    u64 number = 0;
    replay.play({0, replay.end()}, [&](const Step& step, const WarpView&) {
        if (counts_as(step, unit)) ++number;
        Landmark mark{Landmark::Kind::barrier, step.position, steps_taken(number, &step, unit)};
        if (step.is_access_step && step.access) {
            mark.kind = step.access->request.kind == AccessKind::load ? Landmark::Kind::read : Landmark::Kind::write;
        }
        if (step.is_access_step || step.kind == OpKind::barrier) marks.push_back(mark);
        return true;
    });
    return marks;
}

}  // namespace

bool counts_as(const Step& step, Unit unit) {
    return unit == Unit::instruction || (unit == Unit::line ? step.ends_line : step.is_access_step);
}

double steps_taken(u64 number, const Step* step, Unit unit) {
    return static_cast<double>(number) + (step != nullptr && !counts_as(*step, unit) ? 0.5 : 0);
}

std::vector<Landmark> find_landmarks(Replay& replay, Unit unit) {
    std::vector<Landmark> marks;
    if (replay.count(Unit::access) <= most_ticks && replay.end() <= most_instructions_ticked) {
        marks = accesses_and_barriers(replay, unit);
    }
    const std::vector<LaunchSpan>& launches = replay.launches();
    for (std::size_t i = 1; i < launches.size() && launches.size() <= most_launches_ticked; ++i) {
        marks.push_back(landmark_at(replay, Landmark::Kind::launch, launches[i].steps.begin, unit));
    }
    const std::vector<Finding>& findings = replay.report().findings;
    for (std::size_t i = 0; i < std::min(findings.size(), most_findings_ticked); ++i) {
        if (!findings[i].step || findings[i].severity == Severity::note) continue;
        if (const auto position = replay.find(*findings[i].step)) {
            marks.push_back(landmark_at(replay, Landmark::Kind::finding, *position, unit));
            marks.back().finding = i;
        }
    }
    return marks;
}

}  // namespace warpchalk::gui
