// Breakpoints on lines, threads and memory cells, and running to them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

WatchedCell cell_of(const inspect::Array& array, Address address, u32 width, u64 block);

using Breakpoint = std::variant<SourceLine, ThreadId, WatchedCell>;

struct BreakpointLabel {
    std::string text;  // "line 5"
    Breakpoint breakpoint;
};

std::vector<BreakpointLabel> breakpoint_labels(const Session& session);

// A line with no code stands for the next that has some.
struct ToggleBreakpoint {
    Breakpoint breakpoint;
    void operator()(Session& session) const;
};

void toggle_line_breakpoint(Session& session);
void toggle_thread_breakpoint(Session& session);
// On the cell of the chosen thread's access.
void toggle_cell_breakpoint(Session& session);
void clear_breakpoints(Session& session);

struct BreakpointHit {
    Position position = 0;
    std::optional<ThreadId> thread;  // To follow.
    std::string reason;
};

// The first after `from`, up to and including `to`.
std::optional<BreakpointHit> breakpoint_between(Session& session, Position from, Position to);
std::optional<BreakpointHit> last_breakpoint_before(Session& session, Position position);
// Pauses there, and says why.
void stop_at(Session& session, const BreakpointHit& hit);

// To the end or the start, if there is no breakpoint on the way.
struct RunToBreakpoint {
    bool backwards = false;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
