#include "gui/export/svg.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// A hundredth of a pixel is as fine as anyone will zoom.
float trimmed(float number) {
    return std::round(number * 100) / 100;
}

std::string svg_point(Point point) {
    return fmt::format("{} {}", trimmed(point.x), trimmed(point.y));
}

std::string svg_box(Rect box) {
    return fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", trimmed(box.x), trimmed(box.y),
                       trimmed(std::max(box.w, 0.0F)), trimmed(std::max(box.h, 0.0F)));
}

// Holds all of its ink.
Rect reach_of(const Shape& shape) {
    const auto [left, right] = std::ranges::minmax(shape.points, {}, &Point::x);
    const auto [top, bottom] = std::ranges::minmax(shape.points, {}, &Point::y);
    const Rect box{left.x, top.y, right.x - left.x, bottom.y - top.y};
    if (shape.kind == Shape::Kind::text) return {box.x, box.y - shape.size, box.w, shape.size * 1.3F};
    return box.inset(shape.kind == Shape::Kind::disc ? -shape.size : -shape.thickness);
}

// Its tag and its geometry.
std::string svg_opening(const Shape& shape) {
    const Point from = shape.points.front();
    const Point to = shape.points.back();
    // ImGui strokes through the middles of pixels.
    const auto centred = [](Point point) { return svg_point({point.x + 0.5F, point.y + 0.5F}); };
    switch (shape.kind) {
        case Shape::Kind::box: {
            const Rect box = Rect{from.x, from.y, to.x - from.x, to.y - from.y}.inset(shape.thickness > 0 ? 0.5F : 0);
            const float radius = trimmed(std::min({shape.size, box.w / 2, box.h / 2}));
            return "rect " + svg_box(box) + (radius > 0 ? fmt::format(R"( rx="{}")", radius) : "");
        }
        case Shape::Kind::line:
            return fmt::format(R"(path d="M{} {}")", centred(from), centred(to));
        case Shape::Kind::curve: {
            const float middle = shape.points[1].y;
            return fmt::format(R"(path d="M{}C{} {} {}")", svg_point(from), svg_point({from.x, middle}),
                               svg_point({to.x, middle}), svg_point(to));
        }
        case Shape::Kind::disc:
            return fmt::format(R"(circle cx="{}" cy="{}" r="{}")", trimmed(from.x), trimmed(from.y),
                               trimmed(shape.size));
        case Shape::Kind::triangle:
            return fmt::format(R"(path d="M{} {} {}z")", svg_point(from), svg_point(shape.points[1]), svg_point(to));
        case Shape::Kind::text:
            break;
    }
    // The browser's measure of a long text differs a little from ours.
    const std::string length = shape.text.size() > 4 ? fmt::format(R"( textLength="{}")", trimmed(to.x - from.x)) : "";
    return fmt::format(R"(text x="{}" y="{}" class="f{}" font-size="{}"{})", trimmed(from.x), trimmed(from.y),
                       static_cast<int>(shape.face), trimmed(shape.size), length);
}

}  // namespace

std::string css_colour(Colour colour) {
    return fmt::format("#{:02x}{:02x}{:02x}{}", colour.red, colour.green, colour.blue,
                       colour.alpha == 255 ? "" : fmt::format("{:02x}", colour.alpha));
}

std::string ShapeLibrary::clip_attribute(const Shape& shape) {
    const Rect reach = reach_of(shape);
    const Rect& clip = shape.clip;
    if (reach.x >= clip.x && reach.y >= clip.y && reach.right() <= clip.right() && reach.bottom() <= clip.bottom())
        return {};
    return fmt::format(R"x( clip-path="url(#c{})")x", clips_.try_emplace(svg_box(clip), clips_.size()).first->second);
}

std::string ShapeLibrary::add(const Drawing& drawing) {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (const Shape& shape : drawing) {
        const Rect reach = reach_of(shape);
        const Rect& clip = shape.clip;
        if (shape.colour.alpha == 0 || reach.x >= clip.right() || reach.y >= clip.bottom() || reach.right() <= clip.x ||
            reach.bottom() <= clip.y)
            continue;
        const std::string colour = css_colour(shape.colour);
        const std::string paint =
            shape.thickness > 0 ? fmt::format(R"(stroke="{}" stroke-width="{}")", colour, trimmed(shape.thickness))
                                : fmt::format(R"(fill="{}")", colour);
        const std::string ending = shape.kind == Shape::Kind::text ? ">" + markup_text(shape.text) + "</text>" : "/>";
        const auto [known, is_new] = numbers_.try_emplace(
            fmt::format("<{} {}{}{}", svg_opening(shape), paint, clip_attribute(shape), ending), numbers_.size());
        if (is_new) shapes_ += known->first;
        if (runs.empty() || runs.back().second + 1 != known->second) runs.emplace_back(known->second, 0);
        runs.back().second = known->second;
    }
    std::string text;
    for (const auto& [first, last] : runs)
        text += fmt::format("{}{}{}", text.empty() ? "" : " ", first, last > first ? fmt::format("-{}", last) : "");
    return text;
}

std::string ShapeLibrary::definitions() const {
    std::string text;
    for (const auto& [box, number] : clips_)
        text += fmt::format(R"(<clipPath id="c{}"><rect {}/></clipPath>)", number, box);
    return text + R"(<g id="shapes">)" + shapes_ + "</g>";
}

}  // namespace warpchalk::gui
