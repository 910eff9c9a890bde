// Our fonts' files, and their glyphs. All throw InputError if a file is missing or damaged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gui/draw/theme.hpp"

namespace warpchalk::gui {

// In TrueType. It lasts as long as the program.
const std::string& font_file(Face face);

struct Glyph {
    Face face = Face::sans;  // `symbols`, where the one that was asked for lacks it.
    u32 number = 0;          // Within that font. That of U+FFFD if no font has the character.
    float ems = 0;           // Its advance.
};

std::vector<Glyph> glyphs_of(std::string_view text, Face face);

// With only the glyphs for these characters, and without the kerning that the window does not use either. Empty if
// there is none. `symbols` has only those that another face lacks.
std::string font_subset(Face face, std::string_view text);

}  // namespace warpchalk::gui
