#include "gui/desktop/picture_textures.hpp"

#include <cstring>

#include "gui/export/image.hpp"
#include "scenarios/markdown/picture.hpp"

namespace warpchalk::gui {
namespace {

// Several must fit in the atlas.
constexpr u32 longest_texture_side = 2048;

// The mean of the pixels that one pixel of the smaller picture covers, each counting as much as it is opaque.
ImU32 shrunken_pixel(const std::vector<u8>& rgba, const markdown::Picture& whole, ImFontAtlasRect smaller, u32 x,
                     u32 y) {
    std::array<u64, 4> sum{};
    u64 count = 0;
    for (u32 row = y * whole.height / smaller.h; row * smaller.h < (y + 1) * whole.height; ++row) {
        for (u32 column = x * whole.width / smaller.w; column * smaller.w < (x + 1) * whole.width; ++column, ++count) {
            const u8* const pixel = &rgba[4 * (std::size_t{row} * whole.width + column)];
            for (std::size_t channel = 0; channel < 3; ++channel) sum[channel] += pixel[channel] * u64{pixel[3]};
            sum[3] += pixel[3];
        }
    }
    const u64 weight = std::max<u64>(sum[3], 1);
    return IM_COL32(sum[0] / weight, sum[1] / weight, sum[2] / weight, sum[3] / std::max<u64>(count, 1));
}

ImFontAtlasRectId add_to_atlas(const markdown::Picture& picture, u32 width, u32 height) {
    const std::vector<u8> rgba = png_rgba(picture.png);
    if (rgba.empty()) return ImFontAtlasRectId_Invalid;
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontAtlasRect rect;
    const ImFontAtlasRectId place = atlas.AddCustomRect(static_cast<int>(width), static_cast<int>(height), &rect);
    if (place == ImFontAtlasRectId_Invalid) return place;
    atlas.TexPixelsUseColors = atlas.TexData->UseColors = true;
    for (u32 y = 0; y < height; ++y) {
        for (u32 x = 0; x < width; ++x) {
            const ImU32 pixel = shrunken_pixel(rgba, picture, rect, x, y);
            std::memcpy(atlas.TexData->GetPixelsAt(static_cast<int>(rect.x + x), static_cast<int>(rect.y + y)), &pixel,
                        sizeof pixel);
        }
    }
    return place;
}

}  // namespace

void PictureTextures::forget_unused() {
    std::erase_if(textures_, [](const auto& entry) {
        const Texture& texture = entry.second;
        if (texture.last_frame + 1 >= ImGui::GetFrameCount()) return false;
        if (texture.place != ImFontAtlasRectId_Invalid) ImGui::GetIO().Fonts->RemoveCustomRect(texture.place);
        return true;
    });
}

bool PictureTextures::paint(ImDrawList& list, const markdown::Picture& picture, ImVec2 from, ImVec2 to) {
    const auto side = [](float shown, u32 own) {
        return std::clamp(static_cast<u32>(std::max(shown, 1.0F)), 1U, std::min(own, longest_texture_side));
    };
    const u32 width = side(to.x - from.x, picture.width);
    const u32 height = side(to.y - from.y, picture.height);
    const auto [found, is_new] = textures_.try_emplace({picture.digest, width, height});
    Texture& texture = found->second;
    texture.last_frame = ImGui::GetFrameCount();
    if (is_new) {
        forget_unused();
        texture.place = add_to_atlas(picture, width, height);
    }
    const ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontAtlasRect rect;
    if (texture.place == ImFontAtlasRectId_Invalid || !atlas.GetCustomRect(texture.place, &rect)) return false;
    list.AddImage(atlas.TexRef, from, to, rect.uv0, rect.uv1);
    return true;
}

}  // namespace warpchalk::gui
