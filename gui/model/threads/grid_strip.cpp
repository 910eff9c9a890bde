#include "gui/model/threads/grid_strip.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/session/phrases.hpp"

namespace warpchalk::gui {

GridStrip grid_strip(const Moment& moment) {
    // Room is counted in the chips of warps.
    constexpr u32 room = 35;
    constexpr u32 room_for_title = 4;
    constexpr u32 most_warps = 32;
    const Launch& launch = *moment.launch;
    const u64 all_blocks = launch.grid.count();
    const u32 all_warps = launch.machine().warps_in(launch.block);
    GridStrip strip{.current = moment.warp};
    if (all_blocks == 1 && all_warps == 1) return strip;

    strip.first_warp = moment.warp.warp / most_warps * most_warps;
    strip.warps = std::min(most_warps, all_warps - strip.first_warp);
    const u64 fitting = all_warps > most_warps ? 1 : std::max(1U, room / (room_for_title + strip.warps));
    const u64 first = moment.warp.block / fitting * fitting;
    const u64 end = std::min(all_blocks, first + fitting);
    for (u64 block = first; block < end; ++block)
        strip.blocks.push_back({block, block_text(launch, block), block_hue(launch.grid, block)});

    const u32 end_warp = strip.first_warp + strip.warps;
    if (first > 0) strip.before = WarpId{first - 1, 0};
    if (strip.first_warp > 0) strip.before = WarpId{first, strip.first_warp - 1};
    if (end < all_blocks) strip.after = WarpId{end, 0};
    if (end_warp < all_warps) strip.after = WarpId{first, end_warp};
    if (strip.warps < all_warps) {
        strip.extent = fmt::format("warps {} to {} of {}", strip.first_warp, end_warp - 1, all_warps);
    } else if (end - first < all_blocks) {
        strip.extent = fmt::format("{} of {}", end - first, counted(all_blocks, "block"));
    }
    return strip;
}

}  // namespace warpchalk::gui
