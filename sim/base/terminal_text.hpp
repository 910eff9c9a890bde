// Colour, and text from the user's files made fit for a terminal.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/source.hpp"

namespace warpchalk {

enum class Ink : u8 { strong, faint, red, yellow, green, cyan };

struct Palette {
    bool coloured = false;

    // Coloured if the descriptor is a terminal, unless NO_COLOR is set or TERM is "dumb".
    static Palette for_descriptor(int descriptor);
    std::string paint(Ink ink, std::string_view text) const;
};

// A terminal that can move its cursor.
bool is_capable_terminal(int descriptor);

// One line of valid UTF-8: a tab or a line break becomes a space, and any other control character or stray byte
// becomes U+FFFD, so that no file can steer the terminal.
std::string printable(std::string_view text);
// The columns that printable text takes. Wide characters are counted for the common CJK ranges only.
std::size_t display_width(std::string_view text);
// Printable text, cut to `width` columns with "..." if it is longer.
std::string shortened(std::string_view text, std::size_t width);
// Printable text broken at spaces into lines of about `width` columns. The first starts with `lead`, and the others
// line up under its end. Each ends in a newline.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t width = 100);

}  // namespace warpchalk
