// A second run beside the session's own, moved by the same timeline.
#pragma once

#include <array>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct SideBySide {
    Target target;
    KnobValues knobs;
    Settings settings;
    std::shared_ptr<Run> run;  // Null while there is no second run.
    // A lesson may name a step of each run: the second stands at its own while the session stands at `anchor`.
    std::optional<Position> opening;
    std::optional<Position> anchor;
};

// Runs the session's target as `setup` says. With null, the second run is closed.
void show_beside(Session& session, const Setup* setup);
// Once the session has come to the step that goes with the setup's.
void anchor_beside(Session& session);
// Throws InputError if the target has no knobs.
std::shared_ptr<const Setup> setup_with_knobs(const Session& session, Setup setup, const KnobValues& knobs);

// The session as it would be on the second run: where the same warp does the same thing for the same time, or, if it
// never does, the same share of the way through.
std::optional<Session> session_beside(const Session& session);
// What sets each of the two runs apart: "stride = 2" and "stride = 1".
std::array<std::string, 2> side_labels(const Session& session);
// The totals of each in which they differ: "In all: 64 sectors". Empty while they would give an answer away.
std::array<std::string, 2> side_totals(const Session& session);

// Keeps the present run on the right, to be compared with whatever it is changed into; or closes the second run.
struct ToggleSideBySide {
    void operator()(Session& session) const;
};

// The second run becomes the one that knobs, clicks and the source belong to.
struct SwapSides {
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
