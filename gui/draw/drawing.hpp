// A frame as shapes, in order and in pixels. A shell paints these, and an exported page holds them.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "gui/draw/theme.hpp"
#include "gui/model/base/geometry.hpp"

namespace warpchalk::markdown {
struct Picture;
}

namespace warpchalk::gui {

// By Face: from its ascender to its descender, which is a whole number of pixels in all that is drawn.
inline constexpr std::array line_height_in_ems{1.3F, 1.3F, 1.257F, 1.3F, 1.164F};

struct Shape {
    // The last two lie as a box does. A link is unseen, and its `text` is its address.
    enum class Kind : u8 { box, line, curve, disc, triangle, text, picture, link };

    Kind kind = Kind::box;
    Colour colour;
    // The first and the last are a box's opposite corners, a line's or a curve's ends, a disc's centre, or the ends of
    // a text's baseline. The second is a triangle's other corner, or a curve's first control point.
    std::array<Point, 3> points;
    float size = 0;       // The radius of a disc or of a box's corners; a text's em.
    float thickness = 0;  // 0 for what is filled.
    Face face = Face::sans;
    std::string text;
    Rect clip;  // Set only in a Drawing.
    std::shared_ptr<const markdown::Picture> picture;
};

using Drawing = std::vector<Shape>;

}  // namespace warpchalk::gui
