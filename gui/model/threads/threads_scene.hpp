// What every part of the Threads view is worked out from. It lasts only while the view is being prepared.
#pragma once

#include <memory>
#include <vector>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/session/session.hpp"
#include "gui/model/threads/access_log.hpp"
#include "scenarios/show_options.hpp"

namespace warpchalk::gui {

struct ThreadsScene {
    const Session& session;
    const Moment& moment;
    const Launch& launch;
    ShowOptions options;
    WarpId focus;
    const Trace& trace;                       // Around the focus.
    std::shared_ptr<const AccessLog> traced;  // Of that trace.
    std::shared_ptr<const AccessLog> log;     // Of the whole launch, where that is cheap or the colours need it.
    // The accesses that the step's warp has made on this visit to its line, the step's own last.
    std::vector<const TracedAccess*> line;
    std::shared_ptr<const ValueHighlights> lights;  // Null unless a value is being followed.

    const ArrayAccesses* touches(const inspect::Array& array) const;
    // Whether `touches` holds every access so far to the array, or to this block's copy of it.
    bool knows_all_of(const inspect::Array& array, u64 block) const;
    // None of the user's arrays: the buffer in which a kernel passes arguments to its child, or a compiler's variable.
    bool is_plumbing(const inspect::Array& array) const;
    // The run has ended, on a step that touched no memory.
    bool over() const;
};

// There must be a launch.
ThreadsScene threads_scene(const Session& session, WarpId focus);
WarpId warp_of(const Launch& launch, ThreadId thread);

}  // namespace warpchalk::gui
