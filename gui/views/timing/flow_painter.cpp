// DRAM, the caches and shared memory on either side of the threads, joined by bands as wide as their bytes.
#include <cmath>

#include "gui/views/timing/timing_painters.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

struct FlowLevel {
    std::string_view name;
    const LevelTraffic* traffic = nullptr;  // Null for the threads.
    Bottleneck limit = Bottleneck::launch;
    bool is_cache = false;
};

void draw_flow_band(Canvas& canvas, Rect band, Colour colour, bool rightwards) {
    if (band.h <= 0) return;
    const float head = std::min(12.0F, band.w / 4);
    const Rect tip = rightwards ? band.cut_right(head) : band.cut_left(head);
    const float base = rightwards ? tip.x : tip.right();
    const float flare = std::max(0.0F, 5 - band.h / 2);
    canvas.fill({band.x - (rightwards ? 0 : 0.6F), band.y, band.w + 0.6F, band.h}, colour);  // With no seam.
    canvas.triangle({base, band.y - flare}, {base, band.bottom() + flare},
                    {rightwards ? tip.right() : tip.x, band.centre().y}, colour);
}

void draw_flow_figures(Canvas& canvas, Rect column, const FlowLevel& level, const KernelEstimate& estimate,
                       float size) {
    const Theme& theme = canvas.theme;
    const LevelTraffic& traffic = *level.traffic;
    const float line = (column.h - 9) / 3;
    if (traffic.read_bytes + traffic.written_bytes <= 0) {
        canvas.text_if_fits(column.cut_top(line), "unused", theme.note());
        return;
    }
    const auto amount = [&](double bytes, std::string_view verb, Colour colour) {
        const std::array labels{volume_text(bytes) + " " + std::string(verb), volume_text(bytes)};
        draw_fitting_label(canvas, column.cut_top(line), labels, {Face::bold, size, colour});
    };
    amount(traffic.read_bytes, "read", theme.read);
    amount(traffic.written_bytes, "written", theme.write);
    const double use = use_of(traffic, estimate.seconds);
    const Colour ink = estimate.bottleneck == level.limit ? theme.bad : theme.muted;
    const Rect meter = column.cut_top(9).inset(column.w * 0.12F, 2);
    canvas.fill(meter, theme.rule, 2);
    canvas.fill({meter.x, meter.y, meter.w * real(std::min(use, 1.0)), meter.h}, ink, 2);
    const std::array labels{warpchalk::percent_text(use) + " of peak", warpchalk::percent_text(use)};
    draw_fitting_label(canvas, column, labels, theme.note().sized(size).in(ink));
}

double most_bytes_at_a_level(const KernelEstimate& estimate) {
    double most = 0;
    for (const LevelTraffic* level : {&estimate.dram, &estimate.l2, &estimate.l1, &estimate.shared})
        most = std::max(most, level->read_bytes + level->written_bytes);
    return most;
}

}  // namespace

void draw_byte_flow(Canvas& canvas, Rect area, const KernelEstimate& estimate, const KernelEstimate* other) {
    const Theme& theme = canvas.theme;
    const std::array<FlowLevel, 5> levels{{{"DRAM", &estimate.dram, Bottleneck::dram},
                                           {"L2", &estimate.l2, Bottleneck::l2, true},
                                           {"L1", &estimate.l1, Bottleneck::l1, true},
                                           {"threads"},
                                           {"shared", &estimate.shared, Bottleneck::shared}}};
    constexpr std::size_t threads = 3;
    const float size = area.w > 700 ? 16 : 13.5F;
    const float node = std::clamp(area.w * 0.05F, 12.0F, 44.0F);
    const Rect names = area.cut_top(size + 5);
    const Rect hits = area.cut_top(size + 3, 3);
    const Rect figures = area.cut_bottom(3 * (size + 4) + 9, 4);
    area = area.inset(size * 1.8F - node / 2, 0);
    const float pitch = (area.w - node) / 4;
    const double most =
        std::max({1.0, most_bytes_at_a_level(estimate), other != nullptr ? most_bytes_at_a_level(*other) : 0});
    const auto thickness = [&](double bytes) {
        return bytes > 0 ? std::max(1.5F, real(bytes / most) * (area.h - 16)) : 0.0F;
    };

    for (std::size_t i = 0; i < levels.size(); ++i) {
        const FlowLevel& level = levels[i];
        const Rect box{area.x + pitch * real(i), area.y, node, area.h};
        const bool limits = level.traffic != nullptr && estimate.bottleneck == level.limit;
        canvas.fill(box, i == threads ? mix(theme.panel, theme.block(0), 0.6F) : theme.rule, 4);
        if (limits) canvas.outline(box, theme.bad, 4, 2);
        canvas.text({box.centre().x, names.centre().y}, level.name,
                    {Face::bold, size + 1, limits ? theme.bad : theme.text}, Align::centre);
        if (level.traffic == nullptr) continue;
        const LevelTraffic& traffic = *level.traffic;
        if (level.is_cache && traffic.read_bytes > 0)
            canvas.text_if_fits({box.centre().x - pitch / 2 + 2, hits.y, pitch - 4, hits.h},
                                warpchalk::percent_text(traffic.hit_rate) + " hit", theme.note().sized(size));
        const bool rightwards = i < threads;
        const Rect between{(rightwards ? box.x : box.x - pitch) + node + 2, area.y, pitch - node - 4, area.h};
        Rect bands = between.with_height(thickness(traffic.read_bytes) + 8 + thickness(traffic.written_bytes));
        draw_flow_band(canvas, bands.cut_top(thickness(traffic.read_bytes), 8), theme.read, rightwards);
        if (traffic.written_bytes > 0) draw_flow_band(canvas, bands, theme.write, !rightwards);
        draw_flow_figures(canvas, {between.centre().x - pitch / 2 + 2, figures.y, pitch - 4, figures.h}, level,
                          estimate, size);
    }
}

}  // namespace warpchalk::gui
