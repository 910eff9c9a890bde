// What the shells' scrolling areas share.
#pragma once

#include <algorithm>

namespace warpchalk::gui {

// The least scrolling that shows `from` to `to`; its start, if it cannot all be shown.
inline float scroll_to_show(float scroll, float room, float from, float to) {
    return std::max(0.0F, std::min(from, std::max(scroll, to - room)));
}

}  // namespace warpchalk::gui
