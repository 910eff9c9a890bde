// Points and rectangles in design units: a 1600 x 900 window has one unit to the pixel.
#pragma once

#include <algorithm>

namespace warpchalk::gui {

struct Point {
    float x = 0;
    float y = 0;
};

struct Rect {
    float x = 0;
    float y = 0;
    float w = 0;
    float h = 0;

    float right() const { return x + w; }
    float bottom() const { return y + h; }
    Point centre() const { return {x + w / 2, y + h / 2}; }
    Point top_centre() const { return {x + w / 2, y}; }
    Point bottom_centre() const { return {x + w / 2, y + h}; }
    Rect inset(float across, float down) const { return {x + across, y + down, w - 2 * across, h - 2 * down}; }
    Rect inset(float all) const { return inset(all, all); }
    Rect with_height(float height) const { return {x, y + (h - height) / 2, w, height}; }
    bool contains(Point p) const { return p.x >= x && p.x < right() && p.y >= y && p.y < bottom(); }

    // Each cuts a strip off this rectangle, and then `gap` more, and returns the strip.
    Rect cut_top(float height, float gap = 0) {
        const Rect strip{x, y, w, std::clamp(height, 0.0F, std::max(h, 0.0F))};
        y += strip.h + gap;
        h -= strip.h + gap;
        return strip;
    }
    Rect cut_bottom(float height, float gap = 0) {
        const float taken = std::clamp(height, 0.0F, std::max(h, 0.0F));
        h -= taken + gap;
        return {x, bottom() + gap, w, taken};
    }
    Rect cut_left(float width, float gap = 0) {
        const Rect strip{x, y, std::clamp(width, 0.0F, std::max(w, 0.0F)), h};
        x += strip.w + gap;
        w -= strip.w + gap;
        return strip;
    }
    Rect cut_right(float width, float gap = 0) {
        const float taken = std::clamp(width, 0.0F, std::max(w, 0.0F));
        w -= taken + gap;
        return {right() + gap, y, taken, h};
    }
};

// Counts and indices, for layout arithmetic.
template <typename Number>
constexpr float real(Number number) {
    return static_cast<float>(number);
}

inline bool overlap(Rect one, Rect other) {
    return one.x < other.right() && other.x < one.right() && one.y < other.bottom() && other.y < one.bottom();
}

}  // namespace warpchalk::gui
