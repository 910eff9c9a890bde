#include "gui/model/session/own_steps.hpp"

#include <algorithm>
#include <cmath>

#include "gui/model/session/host_stepping.hpp"
#include "gui/model/session/scheduler_stepping.hpp"

namespace warpchalk::gui {

void OwnSteps::step(Session& session, s64 by) const {
    session.playback.playing = false;
    move(session, std::max<s64>(0, static_cast<s64>(now(session)) + by));
}

void OwnSteps::scrub(Session& session, double share) const {
    const s64 by = std::llround(std::clamp(share, 0.0, 1.0) * static_cast<double>(count(session))) -
                   static_cast<s64>(now(session));
    session.playback.playing = false;
    if (by != 0) step(session, by);
}

void OwnSteps::scrub_by(Session& session, double share) const {
    const double steps = std::max(1.0, std::abs(share) * static_cast<double>(count(session)));
    step(session, std::llround(std::copysign(steps, share)));
}

void OwnSteps::play(Session& session) const {
    step(session, 1);
    session.playback.playing = now(session) < count(session);
}

const OwnSteps* own_steps(const Session& session) {
    static constexpr OwnSteps host{"host step", host_step, host_step_count, move_to_host_step, host_timeline};
    static constexpr OwnSteps scheduler{"step", scheduler_step, scheduler_step_count, move_to_scheduler_step,
                                        scheduler_timeline};
    return steps_host(session) ? &host : steps_scheduler(session) ? &scheduler : nullptr;
}

}  // namespace warpchalk::gui
