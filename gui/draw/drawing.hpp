// A frame as the shapes that were painted, in order and in pixels, for export as vectors.
#pragma once

#include <string>
#include <vector>

#include "gui/draw/theme.hpp"
#include "gui/model/base/geometry.hpp"

namespace warpchalk::gui {

struct Shape {
    enum class Kind : u8 { box, line, curve, disc, triangle, text };

    Kind kind = Kind::box;
    Colour colour;
    // A box's opposite corners; a line's or a curve's ends; a disc's centre; the ends of a text's baseline.
    std::vector<Point> points;
    float size = 0;       // The radius of a disc or of a box's corners; a text's em.
    float thickness = 0;  // 0 for what is filled.
    Face face = Face::sans;
    std::string text;
    Rect clip;
};

using Drawing = std::vector<Shape>;

}  // namespace warpchalk::gui
