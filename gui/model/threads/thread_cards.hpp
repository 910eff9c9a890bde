// What each thread is doing: in words for the few that have room, and as masks for the rest.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/threads_scene.hpp"

namespace warpchalk::gui {

struct WarpLook {
    LaneMask spare = 0;    // A condition has turned them away, and they never touch memory.
    LaneMask resting = 0;  // They sit this step out.
    LaneMask active = 0;
    bool begun = false;
    bool current = false;
};

struct ThreadCard {
    enum class Look : u8 {
        waiting,  // Its warp has not begun.
        started,
        active,  // In the step.
        idle,    // A condition has turned it away.
    };

    ThreadId id;
    std::string name;                                         // "t1", or "3,1".
    std::vector<std::pair<std::string, std::string>> labels;  // {"i", "17"}
    Look look = Look::waiting;
    bool chosen = false;
    std::string why_idle;  // "No calculation: i < n is false"
};

struct WarpBox {
    u32 index = 0;
    bool current = false;
    std::vector<ThreadCard> threads;
};

WarpLook warp_look(const ThreadsScene& scene, WarpId id);
ThreadCard::Look look_of(const WarpLook& warp, u32 lane);
WarpBox warp_box(const ThreadsScene& scene, WarpId id);
// "i < n is false", for a lane that is spare.
std::string why_spare(const ThreadsScene& scene, WarpId id, u32 lane);
std::string card_tip(const ThreadCard& card);

}  // namespace warpchalk::gui
