// Drawings as SVG. A shape that many frames share is written once.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "gui/draw/drawing.hpp"

namespace warpchalk::gui {

// "#56b4e9"
std::string css_colour(Colour colour);

// By Face. The page's files, and the fonts within an export, have these names.
inline constexpr std::array face_names{"sans", "bold", "mono", "italic", "symbols"};

// Whether any of it lies within its clip, and whether any lies outside.
bool is_in_sight(const Shape& shape);
bool crosses_clip(const Shape& shape);

// A font in TrueType that has at least the characters of this text; empty if it is not needed.
using FontSource = std::function<std::string(Face, std::string_view text)>;
// The CSS that holds such a font.
std::string font_rule(Face face, std::string_view text, const FontSource& fonts);

// A file of its own, `points` to the pixel. With no source of fonts it holds no style, and is for a page that has them.
std::string svg_document(const Drawing& drawing, Point size, float points, const FontSource& fonts);

class ShapeLibrary {
public:
    // Returns the drawing as numbers of shapes: "0-41 57 43-90".
    std::string add(const Drawing& drawing);
    // The clipping paths, and a group `shapes` whose children those numbers count.
    std::string definitions() const;
    // All that is written in that face; for `symbols`, in any.
    const std::string& text_in(Face face) const { return texts_[static_cast<std::size_t>(face)]; }

private:
    std::map<std::string, std::size_t> numbers_;
    std::string shapes_;
    std::set<std::string> clips_;
    std::array<std::string, all_faces.size()> texts_;
};

}  // namespace warpchalk::gui
