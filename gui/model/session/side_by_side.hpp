// A second run beside the session's own, moved by the same timeline.
#pragma once

#include <array>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Runs the session's target as `setup` says. With null, the second run is closed.
void show_beside(Session& session, const Setup* setup);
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
void toggle_side_by_side(Session& session);

// The second run becomes the one that knobs, clicks and the source belong to.
void swap_sides(Session& session);

}  // namespace warpchalk::gui
