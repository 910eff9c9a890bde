// An atomic access, as lanes queueing at the elements that they want.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct AtomicQueue {
    std::string element;  // "bins[2]"
    std::string before;
    std::string after;
    LaneMask lanes = 0;  // The simulator serves the lowest first; a GPU may take any order.
    u64 total = 0;       // Of all warps' turns at this element; 0 if that is not known, or not to be told.
};

struct QueuePicture {
    std::string caption;
    std::string heading;
    std::string code;
    std::vector<AtomicQueue> queues;  // By address.
    std::string scope;                // Of the totals: "the launch", "this block".
    u64 block = 0;
    u32 hue = 0;
    u32 first_thread = 0;
    std::optional<u32> chosen_lane;
    bool current = false;  // The access is the step's own, and not its warp's latest.
};

// Empty unless the moment's access is atomic, and some element of it is wanted more than once. It moves the replay.
std::optional<QueuePicture> queue_picture(const Session& session);

}  // namespace warpchalk::gui
