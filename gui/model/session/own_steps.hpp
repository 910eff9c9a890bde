// A view whose timeline and keys move through steps of its own, and not through the kernels'.
#pragma once

#include <string_view>

#include "gui/model/session/timeline_model.hpp"

namespace warpchalk::gui {

struct OwnSteps {
    std::string_view noun;
    u64 (*now)(const Session&);  // From 1; 0 is the start.
    u64 (*count)(const Session&);
    void (*move)(Session&, s64 number);  // Past either end, it goes to that end.
    TimelineModel (*timeline)(const Session&);

    // These pause.
    void step(Session& session, s64 by) const;
    void scrub(Session& session, double share) const;
    void scrub_by(Session& session, double share) const;
    // One step of playing, which stops at the last.
    void play(Session& session) const;
};

// Null for the other views.
const OwnSteps* own_steps(const Session& session);

}  // namespace warpchalk::gui
