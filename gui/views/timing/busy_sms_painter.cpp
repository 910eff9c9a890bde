// How much of the GPU a small grid leaves idle.
#include <fmt/format.h>

#include <cmath>

#include "gui/views/timing/timing_painters.hpp"

namespace warpchalk::gui {

void draw_busy_sms(Canvas& canvas, Rect area, u64 blocks, u32 sms) {
    const Theme& theme = canvas.theme;
    draw_excerpt(canvas, area.cut_top(heading_height, 4),
                 fmt::format("{} for {}", counted(blocks, "block"), counted(sms, "SM")), {Face::bold, 15, theme.text});
    if (area.w < 1 || area.h < 1) return;
    const u32 columns = std::clamp(static_cast<u32>(std::ceil(std::sqrt(real(sms) * area.w / area.h))), 1U, sms);
    const u32 rows = (sms + columns - 1) / columns;
    const Point pitch{area.w / real(columns), area.h / real(rows)};
    for (u32 sm = 0; sm < sms; ++sm) {
        const u32 row = sm / columns;
        const Rect box{area.x + pitch.x * real(sm % columns), area.y + pitch.y * real(row), pitch.x, pitch.y};
        canvas.fill(box.inset(pitch.y > 12 ? 2 : 0.5F), sm < blocks ? theme.good : theme.raised, 3);
    }
}

}  // namespace warpchalk::gui
