// Commands that move through a run, or change what is looked at.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

inline constexpr std::array<double, 7> playback_speeds{0.25, 0.5, 1, 2, 4, 10, 30};

void move_to(Session& session, Position position);
// Lets time pass, and takes a step if playing calls for one.
void advance(Session& session, double seconds);

// These pause.
void step_forward(Session& session);
void step_back(Session& session);

struct ScrubTo {
    double share = 0;  // Of the timeline: 0 is the start, and 1 is after the last instruction.
    void operator()(Session& session) const;
};

struct ScrubBy {
    double share = 0;
    void operator()(Session& session) const;
};

// To its first step.
struct GoToLaunch {
    u32 index = 0;
    void operator()(Session& session) const;
};

// To where that warp has got as far as the present one.
struct GoToWarp {
    WarpId warp;
    void operator()(Session& session) const;
};

// To its step, following its thread.
struct GoToFinding {
    std::size_t index = 0;
    void operator()(Session& session) const;
};

void go_to_next_finding(Session& session);
void toggle_play(Session& session);

// To the next of `playback_speeds`, up or down.
struct ChangeSpeed {
    int by = 1;
    void operator()(Session& session) const;
};

struct SetSpeed {
    double speed = 1;
    void operator()(Session& session) const { session.playback.speed = speed; }
};

struct SetUnit {
    Unit unit = Unit::access;
    void operator()(Session& session) const { session.unit = unit; }
};

struct ShowView {
    std::string name;
    void operator()(Session& session) const {
        session.view = name;
        session.at_finding = false;
    }
};

struct Follow {
    std::optional<ThreadId> thread;  // None, to let the choice go with the step.
    void operator()(Session& session) const;
};

struct FollowNeighbour {
    int by = 1;
    void operator()(Session& session) const;
};

void toggle_only_followed(Session& session);

// Where a number of steps, as `steps_taken` counts them, lies on the timeline.
double timeline_share(const Session& session, double steps);
double timeline_share(const Session& session);

}  // namespace warpchalk::gui
