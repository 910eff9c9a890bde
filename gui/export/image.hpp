// A frame as pixels, made with no OpenGL and no display.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

struct Image {
    u32 width = 0;
    u32 height = 0;
    std::vector<u8> rgb;  // Row after row, from the top.
};

std::string png_bytes(const Image& image);
// Four bytes to a pixel. Empty if the PNG is damaged.
std::vector<u8> png_rgba(const std::string& bytes);

}  // namespace warpchalk::gui
