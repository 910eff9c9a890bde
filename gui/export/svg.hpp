// Drawings as SVG. A shape that many frames share is written once.
#pragma once

#include <map>
#include <string>

#include "gui/draw/drawing.hpp"

namespace warpchalk::gui {

// "#56b4e9"
std::string css_colour(Colour colour);

class ShapeLibrary {
public:
    // Returns the drawing as numbers of shapes: "0-41 57 43-90".
    std::string add(const Drawing& drawing);
    // The clipping paths, and a group `shapes` whose children those numbers count.
    std::string definitions() const;

private:
    std::string clip_attribute(const Shape& shape);

    std::map<std::string, std::size_t> numbers_;
    std::string shapes_;
    std::map<std::string, std::size_t> clips_;
};

}  // namespace warpchalk::gui
