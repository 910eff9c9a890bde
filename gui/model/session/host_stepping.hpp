// In the Host view, the timeline and its keys move through the host's steps: its calls, and its own code between them.
#pragma once

#include <string_view>

#include "gui/model/session/timeline_model.hpp"

namespace warpchalk::gui {

inline bool steps_host(const Session& session) {
    return session.view == "host";
}

// From 1; 0 is the start. After a move in another view, it is the step of the launch or the finding that was gone to.
u64 host_step(const Session& session);
u64 host_step_count(const Session& session);
// The first step whose source line has this text in it. Throws InputError if there is none.
u64 host_step_with(const Session& session, std::string_view text);

struct HostLine {
    SourceLine where;
    bool current = false;  // Otherwise it is only near: the step's own line is not known.
};

HostLine host_line(const Session& session);
TimelineModel host_timeline(const Session& session);

// Where a page or the command line opens the Host view: at `show.call`, or else at `step`, counted in the host's steps.
void open_host_step(Session& session, const Setup& setup);
// Past either end, it goes to that end.
void move_to_host_step(Session& session, s64 number);

// Between a launch in the Host view and its first access in the Threads view.
void enter_launch(Session& session);

}  // namespace warpchalk::gui
