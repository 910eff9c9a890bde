// A run's launches in order, with those that a kernel made under their parent.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/grid_map.hpp"

namespace warpchalk::gui {

struct LaunchRow {
    u32 index = 0;
    u32 depth = 0;
    std::optional<u32> parent;
    std::string call;                // "refine<<<2, 4>>>"
    std::string details;             // "8 threads · line 12, on the GPU"
    std::vector<BlockStage> blocks;  // The first few.
    u64 more_blocks = 0;
    bool current = false;
    bool begun = false;
};

struct LaunchTree {
    std::vector<LaunchRow> rows;  // Those near the moment's, after their ancestors.
    u32 count = 0;
};

LaunchTree launch_tree(const Session& session);
// "launch 3 of 5: refine, made by launch 1"; empty if the run has only one.
std::string launch_label(const Session& session);

}  // namespace warpchalk::gui
