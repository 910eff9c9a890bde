// Takes open questions back through a run: launch by launch, replaying only the stretches that can answer one, and
// through what the host did between the launches.
#pragma once

#include "sim/origin/open_questions.hpp"

namespace warpchalk {

// The moment after a number of steps. The host may do several things in one such moment.
struct WalkStart {
    Position position = 0;
    std::optional<std::size_t> before_event{};  // If the walk starts among the host's events.
};

// Leaves no question open.
void walk_back(Replay& replay, OpenQuestions& open, const WalkStart& start, const OriginLimits& limits);

}  // namespace warpchalk
