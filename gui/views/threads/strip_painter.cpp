
#include "gui/model/session/navigation.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

void draw_block_chip(Canvas& canvas, Rect chip, float title_width, const BlockChip& block, const GridStrip& strip,
                     Commands& commands) {
    const Theme& theme = canvas.theme;
    const Colour colour = theme.block(block.hue);
    canvas.fill(chip, mix(theme.panel, colour, 0.08F), 8);
    canvas.outline(chip, colour.faded(0.8F), 8);
    Rect inner = chip.inset(9, 0);
    canvas.text_in(inner.cut_left(title_width, 6), block.title, {Face::bold, 13, colour});
    const float pitch = (inner.w + 4) / real(strip.warps);
    for (u32 i = 0; i < strip.warps; ++i) {
        const WarpId warp{block.block, strip.first_warp + i};
        const Rect box =
            Rect{inner.x + real(i) * pitch, chip.y, pitch - 4, chip.h}.with_height(std::min(24.0F, chip.h - 12));
        const Touch touch = canvas.touch(box, block.title, i);
        const bool current = warp == strip.current;
        canvas.fill(box, mix(theme.panel, colour, current ? 0.85F : touch.hovered ? 0.55F : 0.28F), 4);
        if (current) canvas.outline(box.inset(-1), theme.text, 5, 2);
        if (touch.hovered) canvas.tooltip("Go to warp " + std::to_string(warp.warp) + " of " + block.title);
        if (touch.clicked) commands.emplace_back(GoToWarp{warp});
    }
}

}  // namespace

void draw_grid_strip(Canvas& canvas, Rect& area, const GridStrip& strip, float height, Commands& commands) {
    if (strip.blocks.empty()) return;
    Rect row = area.cut_top(height, height / 2.5F);
    if (!strip.extent.empty()) {
        if (arrow_button(canvas, row.cut_right(28, 4).with_height(26), "later blocks", true, strip.after.has_value(),
                         "Go on")) {
            commands.emplace_back(GoToWarp{*strip.after});
        }
        if (arrow_button(canvas, row.cut_right(28, 8).with_height(26), "earlier blocks", false,
                         strip.before.has_value(), "Go back")) {
            commands.emplace_back(GoToWarp{*strip.before});
        }
        canvas.text_in(row.cut_right(canvas.width(strip.extent, canvas.theme.note()) + 1, 10), strip.extent,
                       canvas.theme.note());
    }
    constexpr float gap = 10;
    const float room = (row.w + gap) / real(strip.blocks.size()) - gap;
    const float title = std::min(canvas.width(strip.blocks.back().title, {Face::bold, 13}) + 8, room * 0.65F);
    const float width = std::min(room, title + 20 + 29 * real(strip.warps));
    for (const BlockChip& block : strip.blocks)
        draw_block_chip(canvas, row.cut_left(width, gap), title, block, strip, commands);
}

}  // namespace warpchalk::gui
