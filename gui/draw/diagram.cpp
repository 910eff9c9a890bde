#include "gui/draw/diagram.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "gui/draw/marked_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// The shares of the way at which a line enters and leaves `box`. If it misses, the first is not the smaller.
std::pair<float, float> crossing_of(Point from, Point to, Rect box) {
    std::pair<float, float> inside{0, 1};
    const auto narrow = [&](float start, float way, float low, float high) {
        if (std::abs(way) < 1e-3F) way = 1e-3F;
        const float one = (low - start) / way;
        const float other = (high - start) / way;
        inside = {std::max(inside.first, std::min(one, other)), std::min(inside.second, std::max(one, other))};
    };
    narrow(from.x, to.x - from.x, box.x, box.right());
    narrow(from.y, to.y - from.y, box.y, box.bottom());
    return inside;
}

void draw_curve_past_text(Canvas& canvas, const Wire& wire, Colour colour, std::span<const Rect> text) {
    constexpr int pieces = 24;
    const float pen = wire.chosen ? 2.6F : 1.6F;
    const Rect reach{std::min(wire.from.x, wire.to.x) - 2, std::min(wire.from.y, wire.to.y),
                     std::abs(wire.to.x - wire.from.x) + 4, std::abs(wire.to.y - wire.from.y)};
    std::vector<Rect> near;
    std::ranges::copy_if(text, std::back_inserter(near), [&](Rect box) { return overlap(box, reach); });
    if (near.empty()) return canvas.curve(wire.from, wire.to, colour, pen);
    const auto at = [&](int piece) { return Canvas::along_curve(wire.from, wire.to, real(piece) / pieces); };
    for (int piece = 0; piece < pieces; ++piece)
        draw_line_past_text(canvas, at(piece), at(piece + 1), colour, pen, near);
}

}  // namespace

LaneColumns::LaneColumns(Rect row, u32 lanes, float widest_pitch)
    : left_(row.x),
      lanes_(lanes),
      pitch_(std::min(widest_pitch, (row.w + 1) / real(std::max(lanes, 1U)))),
      gap_(pitch_ > 60   ? 8.0F
           : pitch_ > 24 ? 3.0F
           : pitch_ > 12 ? 2.0F
                         : 1.0F) {}

void LaneColumns::number(Canvas& canvas, Rect row, std::string_view noun, const std::function<Colour(u32)>& ink) const {
    const TextStyle style = canvas.theme.code().sized(pitch_ > 150 ? 18 : std::clamp(pitch_ * 0.62F, 10.5F, 13.5F));
    const std::string highest = std::to_string(lanes_ - 1);
    const std::string prefix = std::string(noun) + " ";
    const bool named = canvas.width(prefix + highest, style) + 8 < pitch_ - gap_;
    u32 every = 1;
    while (real(every) * pitch_ < canvas.width(highest, style) + 4 && every < lanes_) every *= 2;
    for (u32 lane = 0; lane < lanes_; lane += every) {
        canvas.text(cell(lane, row).centre(), (named ? prefix : "") + std::to_string(lane), style.in(ink(lane)),
                    Align::centre);
    }
}

std::optional<Rect> legend_entry(Canvas& canvas, Rect& row, std::string_view meaning) {
    constexpr float swatch = 14;
    const TextStyle style = canvas.theme.note();
    const float width = canvas.width(meaning, style) + 1;
    if (swatch + 6 + width > row.w) return std::nullopt;
    const Rect box = row.cut_left(swatch, 6).with_height(swatch);
    canvas.text_in(row.cut_left(width, 16), meaning, style);
    return box;
}

void draw_excerpt(Canvas& canvas, Rect rect, std::string_view code, const TextStyle& style) {
    std::string shown(code);
    if (const float whole = canvas.width(code, style); whole > rect.w && !code.empty()) {
        if (canvas.hovering(rect)) canvas.tooltip(code);
        auto length =
            std::min(code.size() - 1, static_cast<std::size_t>(real(code.size()) * std::max(rect.w, 0.0F) / whole));
        for (;; --length) {
            if (length > 0 && is_continuation(code[length])) continue;
            shown = std::string(code.substr(0, length)) + "…";
            if (length == 0 || canvas.width(shown, style) <= rect.w) break;
        }
    }
    canvas.text({rect.x, rect.centre().y}, shown, style);
}

void draw_fitting_label(Canvas& canvas, Rect rect, std::span<const std::string> labels, const TextStyle& style) {
    const auto fitting = std::ranges::find_if(
        labels, [&](const std::string& label) { return canvas.width(label, style) <= rect.w - 2; });
    canvas.text_if_fits(rect, fitting == labels.end() ? labels.back() : *fitting, style);
}

void draw_reason(Canvas& canvas, Rect area, std::string_view reason) {
    constexpr float pitch = 24;
    const TextStyle style = canvas.theme.body().in(canvas.theme.muted).sized(17);
    const std::string text = read_prose(reason).text;
    const std::vector<std::string_view> lines = canvas.wrap(text, style, area.w);
    area = area.with_height(pitch * real(lines.size()));
    for (const std::string_view line : lines) canvas.text(area.cut_top(pitch).centre(), line, style, Align::centre);
}

void draw_line_past_text(Canvas& canvas, Point from, Point to, Colour colour, float pen, std::span<const Rect> text) {
    std::vector<std::pair<float, float>> gaps{{1, 1}};
    for (const Rect box : text) {
        if (const auto gap = crossing_of(from, to, box.inset(-1.5F, 0)); gap.first < gap.second) gaps.push_back(gap);
    }
    std::ranges::sort(gaps);
    const auto at = [&](float share) { return Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)}; };
    float done = 0;
    for (const auto& [begin, end] : gaps) {
        if (begin > done) canvas.line(at(done), at(begin), colour, pen);
        done = std::max(done, end);
    }
}

void draw_wire(Canvas& canvas, const Wire& wire, float travel, std::span<const Rect> text) {
    const float opacity = wire.faint ? (wire.chosen ? 0.9F : 0.35F) : wire.chosen ? 1 : 0.8F;
    const Colour colour = wire.colour.faded(opacity);
    draw_curve_past_text(canvas, wire, colour, text);
    const float size = wire.chosen ? 5.5F : 4;
    const float back = wire.to.y > wire.from.y ? -1.6F * size : 1.6F * size;
    canvas.triangle({wire.to.x, wire.to.y - back / 6}, {wire.to.x - size, wire.to.y + back},
                    {wire.to.x + size, wire.to.y + back}, mix(canvas.theme.panel, wire.colour, opacity));
    if (!wire.faint && travel < 1) canvas.disc(Canvas::along_curve(wire.from, wire.to, travel), size + 1, wire.colour);
}

void draw_ghost(Canvas& canvas, Rect rect) {
    canvas.fill(rect, mix(canvas.theme.panel, canvas.theme.bad, 0.14F));
    canvas.dashed_outline(rect, canvas.theme.bad);
}

void draw_in_flight(Canvas& canvas, Rect rect) {
    canvas.fill(rect, mix(canvas.theme.raised, canvas.theme.write, 0.2F));
    // An array may have thousands of small cells, and clipping each would be slow.
    if (std::max(rect.w, rect.h) > 20) return canvas.hatch(rect, canvas.theme.write);
    canvas.line({rect.x, rect.bottom()}, {rect.right(), rect.y}, canvas.theme.write, 1.2F);
}

void draw_titled_code(Canvas& canvas, Rect row, std::string_view title, std::string_view code) {
    row.cut_left(heading(canvas, row, title), 18);
    if (row.w > 60) draw_excerpt(canvas, row, code, canvas.theme.code());
}

void draw_fold(Canvas& canvas, Point centre) {
    for (const float down : {-6.0F, 0.0F, 6.0F}) canvas.disc({centre.x, centre.y + down}, 1.2F, canvas.theme.muted);
}

}  // namespace warpchalk::gui
