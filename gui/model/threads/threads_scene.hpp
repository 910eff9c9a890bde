// What every part of the Threads view is worked out from. It lasts only while the view is being prepared.
#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/session/session.hpp"
#include "gui/model/threads/access_log.hpp"
#include "scenarios/scenario/show_options.hpp"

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

// The session's, in which an array that was given by the host's name has the kernel's.
ShowOptions stage_options(const Session& session);
// There must be a launch.
ThreadsScene threads_scene(const Session& session, WarpId focus);
WarpId warp_of(const Launch& launch, ThreadId thread);

// One array, either as it is read or as it is written.
struct ArrayUse {
    const inspect::Array* array = nullptr;
    bool written = false;
    const TracedAccess* nearest = nullptr;
    // The less, the better: the focus's own accesses, then its block's, then those already made, then the closest.
    std::tuple<bool, bool, bool, u64> distance;
    Position first = 0;
};

// The best claim comes first.
std::vector<ArrayUse> array_uses(const ThreadsScene& scene);
// "global memory", "shared memory of block 1"
std::string home_text(const ThreadsScene& scene, const inspect::Array& array, u64 block);

}  // namespace warpchalk::gui
