// From our colours and design units to Dear ImGui's. Only Canvas's own files include this.
#pragma once

#include <imgui.h>

#include <cmath>

#include "gui/draw/theme.hpp"
#include "gui/model/base/geometry.hpp"

namespace warpchalk::gui {

inline ImU32 packed(Colour colour) {
    return IM_COL32(colour.red, colour.green, colour.blue, colour.alpha);
}

inline ImVec2 pixels(Point point, float scale) {
    return {point.x * scale, point.y * scale};
}

// Edges on whole pixels stay sharp.
inline ImVec2 whole_pixels(Point point, float scale) {
    return {std::round(point.x * scale), std::round(point.y * scale)};
}

inline ImVec2 top_left(Rect rect, float scale) {
    return whole_pixels({rect.x, rect.y}, scale);
}

inline ImVec2 bottom_right(Rect rect, float scale) {
    return whole_pixels({rect.right(), rect.bottom()}, scale);
}

}  // namespace warpchalk::gui
