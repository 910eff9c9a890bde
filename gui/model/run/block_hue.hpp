// Which of the theme's colours a block has where it is drawn among its neighbours.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk::gui {

// Neighbouring blocks differ, across and down.
inline u32 block_hue(Dim3 grid, u64 block) {
    const Dim3 at = grid.coordinates(block);
    return static_cast<u32>((grid.count() <= 4 ? block : u64{at.x} + 2 * u64{at.y} + at.z) % 4);
}

}  // namespace warpchalk::gui
