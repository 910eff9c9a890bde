// Both axes are logarithmic, so a bandwidth is a slope.
#include <fmt/format.h>

#include <cmath>

#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/timing/timing_painters.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

struct RoofPlot {
    Rect rect;
    // Powers of 4 across, and of 10 upwards.
    int left = 0, right = 0, bottom = 0, top = 0;
    std::vector<Rect> taken;  // By labels, points and roofs.

    Point at(double intensity, double rate) const {
        const double across = (std::log2(intensity) / 2 - left) / (right - left);
        const double up = (std::log10(rate) - bottom) / (top + 0.3 - bottom);
        return {rect.x + rect.w * real(std::clamp(across, 0.0, 1.0)),
                rect.bottom() - rect.h * real(std::clamp(up, 0.0, 1.0))};
    }
    double least_intensity() const { return std::exp2(2 * left); }
};

RoofPlot plot_for(const Roofline& roofline, Rect rect) {
    const double highest = std::ranges::max(roofline.ceilings, {}, &Roof::peak).peak;
    const double ridge = highest / roofline.slopes.front().peak;
    double least = std::min(0.125, ridge / 8);
    double most = ridge * 4;
    double slowest = least * roofline.slopes.front().peak;
    for (const RoofPoint& point : roofline.points) {
        slowest = std::min(slowest, point.rate / 2);
        if (std::isinf(point.intensity)) continue;
        least = std::min(least, point.intensity / 2);
        most = std::max(most, point.intensity * 1.5);
    }
    const auto down = [](double power) { return static_cast<int>(std::floor(power)); };
    return {rect, down(std::log2(least) / 2), -down(-std::log2(most) / 2), down(std::log10(slowest)),
            -down(0.1 - std::log10(highest))};
}

// "100 G"
std::string power_of_ten_text(int power) {
    constexpr std::array prefixes{"", " k", " M", " G", " T", " P"};
    if (power < 0 || power >= 18) return fmt::format("1e{}", power);
    return "1" + std::string(static_cast<std::size_t>(power % 3), '0') +
           prefixes.at(static_cast<std::size_t>(power / 3));
}

void draw_roof_axes(Canvas& canvas, const RoofPlot& plot) {
    const Theme& theme = canvas.theme;
    const Rect& rect = plot.rect;
    const TextStyle style = theme.note().sized(12.5F);
    const Colour faint = mix(theme.panel, theme.rule, 0.5F);
    const auto label = [](int power) {
        const double intensity = std::exp2(2 * power);
        return power < 0 ? intensity_text(intensity) : fmt::format("{:.0f}", intensity);
    };
    const float widest =
        std::max({44.0F, canvas.width(label(plot.left), style), canvas.width(label(plot.right), style)}) + 8;
    const int across = static_cast<int>(std::ceil(widest * real(plot.right - plot.left) / rect.w));
    for (int power = plot.left; power <= plot.right; ++power) {
        const float x = plot.at(std::exp2(2 * power), 1).x;
        canvas.line({x, rect.y}, {x, rect.bottom()}, faint);
        if (power % across == 0) canvas.text({x, rect.bottom() + 11}, label(power), style, Align::centre);
    }
    const int upwards = static_cast<int>(std::ceil(22 * real(plot.top + 1 - plot.bottom) / rect.h));
    for (int power = plot.bottom; power <= plot.top; ++power) {
        const float y = plot.at(1, std::pow(10.0, power)).y;
        canvas.line({rect.x, y}, {rect.right(), y}, faint);
        if (power % upwards == 0)
            canvas.text({rect.x - 6, std::min(y, rect.bottom() - 4)}, power_of_ten_text(power), style, Align::right);
    }
}

// Beside the first of the places that has room. Returns whether one had.
bool place_label(Canvas& canvas, RoofPlot& plot, std::span<const Point> places, std::string_view words,
                 const TextStyle& style, float reach) {
    const float width = canvas.width(words, style);
    constexpr float height = 16;
    const float half = width / 2;
    for (const Point& place : places) {
        for (const Point offset : {Point{reach, -height / 2},
                                   {-reach - width, -height / 2},
                                   {-half, reach - 2},
                                   {-half, 2 - reach - height},
                                   {reach - 4, reach - 6},
                                   {4 - reach - width, 6 - reach - height},
                                   {4 - reach - width, reach - 6},
                                   {reach - 4, 6 - reach - height}}) {
            const Rect box{place.x + offset.x, place.y + offset.y, width, height};
            const bool inside = box.x >= plot.rect.x + 2 && box.right() <= plot.rect.right() &&
                                box.y >= plot.rect.y - 4 && box.bottom() <= plot.rect.bottom();
            if (!inside || std::ranges::any_of(plot.taken, [&](Rect other) { return overlap(box, other); })) continue;
            plot.taken.push_back(box.inset(-3, 0));
            canvas.fill(box, canvas.theme.panel);  // The grid's lines pass behind.
            canvas.text({box.x, box.centre().y}, words, style);
            return true;
        }
    }
    return false;
}

struct DrawnRoof {
    std::array<std::string, 2> labels;  // The second is shorter.
    Colour colour;
    std::vector<Point> places;
};

DrawnRoof draw_roof(Canvas& canvas, RoofPlot& plot, Point from, Point to, Colour colour, bool main) {
    constexpr int pieces = 40;
    canvas.line(from, to, colour, main ? 3 : 1.5F);
    const auto along = [&](float share) {
        return Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
    };
    for (int i = 0; i <= pieces; ++i)
        plot.taken.push_back({along(real(i) / pieces).x - 1, along(real(i) / pieces).y - 1, 2, 2});
    return {.colour = colour, .places = {along(0.5F), along(0.7F), along(0.3F), along(0.85F), along(0.15F), along(0)}};
}

std::vector<DrawnRoof> draw_roofs(Canvas& canvas, RoofPlot& plot, const Roofline& roofline) {
    const Theme& theme = canvas.theme;
    const double highest = std::ranges::max(roofline.ceilings, {}, &Roof::peak).peak;
    const double widest = std::ranges::max(roofline.slopes, {}, &Roof::peak).peak;
    std::vector<DrawnRoof> drawn;
    for (const Roof& slope : roofline.slopes) {
        const bool main = &slope == &roofline.slopes.front();
        const double first = std::max(plot.least_intensity(), std::pow(10.0, plot.bottom) / slope.peak);
        drawn.push_back(draw_roof(canvas, plot, plot.at(first, first * slope.peak),
                                  plot.at(highest / slope.peak, highest), main ? theme.read : theme.muted, main));
        drawn.back().labels = {slope.label + " " + bandwidth_text(slope.peak), slope.label};
    }
    for (const Roof& ceiling : roofline.ceilings) {
        const bool main = &ceiling == &roofline.ceilings.front();
        const Point from = plot.at(ceiling.peak / widest, ceiling.peak);
        drawn.push_back(
            draw_roof(canvas, plot, from, {plot.rect.right(), from.y}, main ? theme.good : theme.muted, main));
        drawn.back().labels = {ceiling.label + " " + flops_text(ceiling.peak), ceiling.label};
    }
    return drawn;
}

void draw_roof_point(Canvas& canvas, RoofPlot& plot, const RoofPoint& point, std::size_t index, Commands& commands) {
    const bool shown = point.variant.role == Variant::Role::shown;
    const Point at = plot.at(point.intensity, point.rate);
    const float radius = shown ? 8 : 6;
    const Rect box{at.x - radius, at.y - radius, 2 * radius, 2 * radius};
    const Colour colour = colour_of_role(canvas.theme, point.variant.role);
    if (std::isinf(point.intensity)) {
        canvas.triangle({box.x, box.y}, {box.x, box.bottom()}, {box.right(), at.y}, colour);
    } else {
        canvas.disc(at, radius + 1.5F, canvas.theme.panel);
        canvas.disc(at, radius, colour);
    }
    plot.taken.push_back(box);
    const Touch touch = canvas.touch(box.inset(-3), "point", index);
    if (touch.hovered)
        canvas.tooltip(fmt::format("{}: an estimated {}, at {}{}", point.variant.label,
                                   time_text(point.variant.estimate->seconds), flops_text(point.rate),
                                   std::isinf(point.intensity) ? ", with no bytes moved" : ""));
    if (touch.clicked && !shown) commands.push_back(point.variant.choose);
}

}  // namespace

Colour colour_of_role(const Theme& theme, Variant::Role role) {
    return std::array{theme.chosen, theme.block(0), theme.block(1), theme.block(0)}.at(static_cast<std::size_t>(role));
}

void draw_roofline(Canvas& canvas, Rect area, const Roofline& roofline, Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool of_dram = roofline.per == RoofBytes::dram;
    heading(canvas, area.cut_top(heading_height, 4), "Operations a second");
    Rect foot = area.cut_bottom(22, 20);
    if (small_button(canvas, foot, "roof bytes", of_dram ? "of DRAM" : "asked for",
                     "Count the bytes that DRAM moves, or those that threads ask for"))
        commands.emplace_back(SetShown{"per", of_dram ? "asked" : "dram"});
    canvas.text_in(foot, "operations for each byte", theme.note(), Align::right);
    area.cut_left(46);
    area.cut_right(16);
    if (area.h < 40 || area.w < 80) return;

    RoofPlot plot = plot_for(roofline, area);
    draw_roof_axes(canvas, plot);
    const std::vector<DrawnRoof> roofs = draw_roofs(canvas, plot, roofline);
    // The shown kernel's point lies on top, and has the first choice of room for its label.
    std::vector<RoofPoint> points = roofline.points;
    std::ranges::stable_partition(points,
                                  [](const RoofPoint& point) { return point.variant.role == Variant::Role::shown; });
    for (std::size_t i = points.size(); i-- > 0;) draw_roof_point(canvas, plot, points[i], i, commands);
    const auto label_point = [&](const RoofPoint& point) {
        const TextStyle style{Face::bold, 14, colour_of_role(theme, point.variant.role)};
        const std::array place{plot.at(point.intensity, point.rate)};
        if (!place_label(canvas, plot, place, point.variant.label, style, 12))
            place_label(canvas, plot, place, point.variant.label, style, 22);
    };
    if (!points.empty()) label_point(points.front());
    for (const DrawnRoof& roof : roofs) {
        const TextStyle style = theme.note().in(roof.colour);
        if (!place_label(canvas, plot, roof.places, roof.labels[0], style, 13))
            place_label(canvas, plot, roof.places, roof.labels[1], style, 13);
    }
    for (std::size_t i = 1; i < points.size(); ++i) label_point(points[i]);
}

}  // namespace warpchalk::gui
