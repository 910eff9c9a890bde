// A frame as pixels, made with no OpenGL and no display.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

struct ImDrawData;

namespace warpchalk::gui {

struct Image {
    u32 width = 0;
    u32 height = 0;
    std::vector<u8> rgb;  // Row after row, from the top.
};

// Does what a renderer back end must with ImGui's requests for textures: here they stay where ImGui made them.
void accept_textures(const ImDrawData& frame);
Image rasterise(const ImDrawData& frame);

// The file is replaced only once it is complete. Throws InputError if it cannot be written.
void write_png(const Image& image, const std::string& path);

}  // namespace warpchalk::gui
