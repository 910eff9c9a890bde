// The value that is being followed, and the way that the user has walked back from it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

inline constexpr const char* origin_view_name = "origin";

struct ShownTrail {
    Trail trail;
    bool held = false;   // The user chose the value. Otherwise it is the step's, and goes with the step.
    std::string reason;  // Why there is none.
};

// The value that the user has chosen, or else the one that the chosen thread last read or wrote, traced only as far as
// is quick.
ShownTrail shown_trail(const Session& session);
// Each value that went into this one, however indirectly, once; it comes first itself.
std::vector<ValueRef> ancestry(ValueRef value);

// As FollowCell, but at any position and without its toggling.
void follow_cell_at(Session& session, Position position, const CellQuestion& cell);

// For a search that the user has asked for, and can cancel.
OriginLimits patient_limits(const Session& session);
// Holds the first value, goes to the step that made it, and shows the Origin view.
void show_value(Session& session, Origin origin);
// The one that made it or, of an input, that read it. Its position is 0 if only the host had a part.
const ThreadStep& step_of_value(const TracedValue& value);
// The `index` of each stop after the first.
std::vector<u32> path_of(const Trail& trail);

// Holds the step's value, unless one is held, and shows the Origin view; from there, goes back to the earlier view.
void show_origin(Session& session);
void stop_following_value(Session& session);

// These move the focus, and go to the step that made its value or, for an input, that read it.
struct WalkTo {
    std::vector<u32> path;  // The `index` of each stop after the first.
    SourceLine named_line;  // The one that the picture gave for it, if any.
    void operator()(Session& session) const;
};

struct WalkValues {
    enum class Way : u8 { to_source, to_result, to_previous, to_next };
    Way way = Way::to_source;
    void operator()(Session& session) const;
};

// "a[17]", "lane 9", "threadIdx.x", "atomic add"
std::string value_title(const TracedValue& value, const Replay& replay);
// "a[17] = 3"
std::string value_equation(const TracedValue& value, const Replay& replay);
// "b2 t5", "host", "unwritten"
std::string maker_label(const TracedValue& value, const Replay& replay);
// Who made it, and from what.
std::string value_sentence(ValueRef value, const Replay& replay);
// What it came from in the end: "c[69] = 786 comes from 12 cells of a and 12 cells of b, through 7 threads."
std::string inputs_sentence(ValueRef value, const Replay& replay);
// The name of its array, or else of its kind: "a", "shuffles".
std::string value_group(const TracedValue& value);

}  // namespace warpchalk::gui
