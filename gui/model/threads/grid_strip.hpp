// The blocks and warps around the one on the stage, as a row of chips.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/run/moment.hpp"

namespace warpchalk::gui {

struct BlockChip {
    u64 block = 0;
    std::string title;
    u32 hue = 0;
};

struct GridStrip {
    std::vector<BlockChip> blocks;  // Empty where there is nothing else in the grid to show.
    u32 first_warp = 0;             // Each block shows `warps` from this one on.
    u32 warps = 0;
    WarpId current;
    std::string extent;  // "blocks 4 to 7 of 4,096", where some are left out.
    std::optional<WarpId> before;
    std::optional<WarpId> after;
};

GridStrip grid_strip(const Moment& moment);

}  // namespace warpchalk::gui
