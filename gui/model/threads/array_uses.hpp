// Which arrays the threads around the focus use, and which have the best claim to the stage.
#pragma once

#include <tuple>
#include <vector>

#include "gui/model/threads/threads_scene.hpp"

namespace warpchalk::gui {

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
