// The Threads view: arrays read above, arrays written below, and the threads between.
// A launch of any shape is laid out in a row, in the order that makes its warps.
#pragma once

#include "gui/model/views/array_rows.hpp"
#include "gui/model/views/grid_strip.hpp"

namespace warpchalk::gui {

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

struct BlockBox {
    u64 index = 0;
    std::string title;
    std::vector<WarpBox> warps;
};

struct ThreadsModel {
    std::string caption;
    GridStrip strip;
    std::vector<BlockBox> blocks;  // Empty if no kernel ran.
    u32 threads = 0;               // In those boxes.
    ThreadId chosen;
    ArrayRows arrays;
};

ThreadsModel threads_model(const Session& session);

}  // namespace warpchalk::gui
