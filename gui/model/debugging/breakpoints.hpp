// Breakpoints on lines, threads and memory cells, and running to them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Part of an array, named so that it is found again in a run with other knobs.
struct WatchedCell {
    Space space = Space::global;
    u32 array = 0;   // inspect::Array::id
    u64 offset = 0;  // From inspect::Array::begin. It wraps round for a cell before the array.
    u32 bytes = 0;
    u64 block = 0;  // This and the kernel: of shared memory only.
    std::string name;
    std::string kernel;

    bool operator==(const WatchedCell& other) const {
        return space == other.space && array == other.array && offset == other.offset && block == other.block &&
               kernel == other.kernel;
    }
};

WatchedCell cell_of(const inspect::Array& array, Address address, u32 width, u64 block);

// A feature of the session. The run stops at any of them.
struct Breakpoints {
    std::vector<SourceLine> lines;   // Once a warp has run the line; only the followed thread's, if stepping is so.
    std::vector<ThreadId> threads;   // At the end of each of its lines.
    std::vector<WatchedCell> cells;  // At each access.

    bool empty() const { return lines.empty() && threads.empty() && cells.empty(); }
};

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
