// A page's pictures live in ImGui's font atlas, each at the size at which it is shown.
#pragma once

#include <imgui.h>

#include <map>
#include <tuple>

#include "gui/draw/drawing.hpp"

namespace warpchalk::gui {

class PictureTextures {
public:
    // Within an ImGui frame. False if the picture is damaged.
    bool paint(ImDrawList& list, const markdown::Picture& picture, ImVec2 from, ImVec2 to);

private:
    struct Texture {
        ImFontAtlasRectId place = ImFontAtlasRectId_Invalid;
        int last_frame = 0;
    };

    void forget_unused();

    std::map<std::tuple<u64, u32, u32>, Texture> textures_;  // By digest, width and height.
};

}  // namespace warpchalk::gui
