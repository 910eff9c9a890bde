// Folds the trips of a loop that show nothing new.
#pragma once

#include <span>
#include <vector>

#include "gui/model/views/lane_history.hpp"

namespace warpchalk::gui {

// The rows from `begin` up to `end`: one as it is, or several trips folded into one.
struct RowGroup {
    std::size_t begin = 0;
    std::size_t end = 0;
    u64 trips = 0;  // 0 if it is not folded.
};

// The trip that holds row `current` stays open.
std::vector<RowGroup> fold_loops(std::span<const LineTurn> rows, std::size_t current);

}  // namespace warpchalk::gui
