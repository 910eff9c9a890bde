#pragma once

#include <string>
#include <string_view>

namespace warpchalk::gui {

// A TrueType font as a `data:` address, in WOFF, without the kerning that the window does not use either.
std::string web_font_address(std::string_view truetype);

}  // namespace warpchalk::gui
