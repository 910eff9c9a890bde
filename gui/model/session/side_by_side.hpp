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
};

// Runs the session's target as `setup` says. With null, the second run is closed.
void show_beside(Session& session, const Setup* setup);
// Throws InputError if the target has no knobs.
std::shared_ptr<const Setup> setup_with_knobs(const Session& session, Setup setup, const KnobValues& knobs);

// The session as it would be on the second run, the same share of the way through.
std::optional<Session> session_beside(const Session& session);
// What sets each of the two runs apart: "stride = 2" and "stride = 1".
std::array<std::string, 2> side_labels(const Session& session);

// Keeps the present run on the right, to be compared with whatever it is changed into; or closes the second run.
struct ToggleSideBySide {
    void operator()(Session& session) const;
};

// The second run becomes the one that knobs, clicks and the source belong to.
struct SwapSides {
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
