// Fills ImGui's triangles as OpenGL would. ImGui does its own anti-aliasing, with transparent fringes.
#include <imgui.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gui/desktop/offscreen.hpp"

namespace warpchalk::gui {
namespace {

using Rgba = std::array<float, 4>;

// Corners are snapped to a fine grid, so that triangles that share an edge neither overlap nor leave a gap.
constexpr s64 subpixels = 256;

struct GridPoint {
    s64 x = 0;
    s64 y = 0;
};

struct PixelBox {
    s64 left = 0;
    s64 top = 0;
    s64 right = 0;
    s64 bottom = 0;
};

GridPoint on_grid(ImVec2 at) {
    return {std::llround(at.x * subpixels), std::llround(at.y * subpixels)};
}

// Twice the signed area of the triangle.
s64 edge_side(GridPoint from, GridPoint to, GridPoint at) {
    return (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x);
}

// A pixel that lies on an edge belongs to the triangle only if that is a top or a left edge.
s64 least_side(GridPoint from, GridPoint to) {
    return to.y < from.y || (to.y == from.y && to.x > from.x) ? 0 : 1;
}

// Narrows a row of pixels to those on the triangle's side of an edge.
void keep_inside(GridPoint from, GridPoint to, s64 y, s64& left, s64& right) {
    const s64 margin = edge_side(from, to, {subpixels / 2, y * subpixels + subpixels / 2}) - least_side(from, to);
    const s64 slope = (from.y - to.y) * subpixels;
    if (slope > 0 && margin < 0) left = std::max(left, (slope - 1 - margin) / slope);
    if (slope <= 0 && margin < 0) right = 0;
    if (slope < 0 && margin >= 0) right = std::min(right, margin / -slope + 1);
}

Rgba channels_of(ImU32 colour) {
    const ImVec4 parts = ImGui::ColorConvertU32ToFloat4(colour);
    return {parts.x, parts.y, parts.z, parts.w};
}

// Glyphs are white, so until the atlas holds a picture only its alpha matters.
Rgba texture_at(const ImTextureData& texture, float u, float v) {
    const float x = u * static_cast<float>(texture.Width) - 0.5F;
    const float y = v * static_cast<float>(texture.Height) - 0.5F;
    const float across = x - std::floor(x);
    const float down = y - std::floor(y);
    Rgba sum{};
    for (int corner = 0; corner < 4; ++corner) {
        const int column = std::clamp(static_cast<int>(std::floor(x)) + corner % 2, 0, texture.Width - 1);
        const int row = std::clamp(static_cast<int>(std::floor(y)) + corner / 2, 0, texture.Height - 1);
        const u8* const texel = texture.Pixels + (row * texture.Width + column) * texture.BytesPerPixel;
        const float weight = (corner % 2 == 0 ? 1 - across : across) * (corner < 2 ? 1 - down : down) *
                             static_cast<float>(texel[3]) / 255;
        sum[3] += weight;
        for (std::size_t c = 0; c < 3 && texture.UseColors; ++c) sum[c] += weight * static_cast<float>(texel[c]) / 255;
    }
    if (!texture.UseColors || sum[3] == 0) return {1, 1, 1, sum[3]};
    return {sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3], sum[3]};
}

void blend_pixel(u8* pixel, const Rgba& ink) {
    for (std::size_t c = 0; c < 3; ++c) {
        pixel[c] = static_cast<u8>(std::lrint(static_cast<float>(pixel[c]) * (1 - ink[3]) + ink[c] * 255 * ink[3]));
    }
}

// Most of a frame is opaque boxes.
void fill_span(u8* pixel, s64 count, ImU32 colour) {
    for (const u8* end = pixel + count * 3; pixel != end; pixel += 3) {
        pixel[0] = static_cast<u8>(colour >> IM_COL32_R_SHIFT);
        pixel[1] = static_cast<u8>(colour >> IM_COL32_G_SHIFT);
        pixel[2] = static_cast<u8>(colour >> IM_COL32_B_SHIFT);
    }
}

void fill_triangle(Image& image, std::array<ImDrawVert, 3> corner, const ImTextureData& texture, PixelBox box) {
    if (edge_side(on_grid(corner[0].pos), on_grid(corner[1].pos), on_grid(corner[2].pos)) < 0) {
        std::swap(corner[1], corner[2]);
    }
    const GridPoint a = on_grid(corner[0].pos);
    const GridPoint b = on_grid(corner[1].pos);
    const GridPoint c = on_grid(corner[2].pos);
    const auto area = static_cast<float>(edge_side(a, b, c));
    if (area == 0) return;
    box.left = std::max(box.left, std::min({a.x, b.x, c.x}) / subpixels);
    box.top = std::max(box.top, std::min({a.y, b.y, c.y}) / subpixels);
    box.right = std::min(box.right, std::max({a.x, b.x, c.x}) / subpixels + 1);
    box.bottom = std::min(box.bottom, std::max({a.y, b.y, c.y}) / subpixels + 1);

    const std::array<Rgba, 3> ink{channels_of(corner[0].col), channels_of(corner[1].col), channels_of(corner[2].col)};
    const bool flat = std::ranges::all_of(corner, [&](const ImDrawVert& other) {
        return other.col == corner[0].col && other.uv.x == corner[0].uv.x && other.uv.y == corner[0].uv.y;
    });
    const auto colour_at = [&](GridPoint at) {
        const float near_a = static_cast<float>(edge_side(b, c, at)) / area;
        const float near_b = static_cast<float>(edge_side(c, a, at)) / area;
        const auto between = [&](float at_a, float at_b, float at_c) {
            return at_c + (at_a - at_c) * near_a + (at_b - at_c) * near_b;
        };
        Rgba colour = texture_at(texture, between(corner[0].uv.x, corner[1].uv.x, corner[2].uv.x),
                                 between(corner[0].uv.y, corner[1].uv.y, corner[2].uv.y));
        for (std::size_t i = 0; i < 4; ++i) colour[i] *= between(ink[0][i], ink[1][i], ink[2][i]);
        return colour;
    };
    for (s64 y = box.top; y < box.bottom; ++y) {
        s64 left = box.left;
        s64 right = box.right;
        keep_inside(a, b, y, left, right);
        keep_inside(b, c, y, left, right);
        keep_inside(c, a, y, left, right);
        if (left >= right) continue;
        u8* row = image.rgb.data() + y * image.width * 3;
        if (flat && ink[0][3] == 1) {
            fill_span(row + left * 3, right - left, corner[0].col);
            continue;
        }
        for (s64 x = left; x < right; ++x) {
            const GridPoint at{x * subpixels + subpixels / 2, y * subpixels + subpixels / 2};
            blend_pixel(row + x * 3, flat ? ink[0] : colour_at(at));
        }
    }
}

}  // namespace

void accept_textures(const ImDrawData& frame) {
    for (ImTextureData* texture : *frame.Textures) {
        if (texture->Status == ImTextureStatus_WantDestroy) {
            texture->SetTexID(ImTextureID_Invalid);
            texture->SetStatus(ImTextureStatus_Destroyed);
        } else if (texture->Status != ImTextureStatus_Destroyed) {
            texture->SetTexID(1);
            texture->SetStatus(ImTextureStatus_OK);
        }
    }
}

Image rasterise(const ImDrawData& frame) {
    Image image{static_cast<u32>(frame.DisplaySize.x), static_cast<u32>(frame.DisplaySize.y), {}};
    image.rgb.resize(std::size_t{3} * image.width * image.height);
    for (const ImDrawList* list : frame.CmdLists) {
        for (const ImDrawCmd& command : list->CmdBuffer) {
            if (command.UserCallback != nullptr || command.TexRef._TexData == nullptr) continue;
            const ImVec4 clip = command.ClipRect;
            const PixelBox box{std::max<s64>(0, std::llround(clip.x)), std::max<s64>(0, std::llround(clip.y)),
                               std::min<s64>(image.width, std::llround(clip.z)),
                               std::min<s64>(image.height, std::llround(clip.w))};
            const ImDrawVert* vertices = list->VtxBuffer.Data + command.VtxOffset;
            const ImDrawIdx* indices = list->IdxBuffer.Data + command.IdxOffset;
            for (u32 i = 0; i + 2 < command.ElemCount; i += 3) {
                fill_triangle(image, {vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]]},
                              *command.TexRef._TexData, box);
            }
        }
    }
    return image;
}

}  // namespace warpchalk::gui
