#include "gui/paper/svg.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "scenarios/markdown/picture.hpp"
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

std::string in_base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        u32 group = 0;
        for (std::size_t i = 0; i < count; ++i) group |= u32{static_cast<u8>(bytes[at + i])} << (16 - 8 * i);
        for (std::size_t i = 0; i < 4; ++i) text += i <= count ? digits[group >> (18 - 6 * i) & 63U] : '=';
    }
    return text;
}

// Programs that draw or show slides take no font from the file, so the fonts' own names follow ours.
std::string font_attributes(Face face) {
    return fmt::format(R"(font-family="warpchalk-{}, warpchalk-symbols, {}"{})",
                       face_names[static_cast<std::size_t>(face)],
                       face == Face::mono ? "'Source Code Pro', monospace" : "'IBM Plex Sans', sans-serif",
                       face == Face::bold     ? R"( font-weight="600")"
                       : face == Face::italic ? R"( font-style="italic")"
                                              : "");
}

// XML allows no control characters, and no bytes that are not UTF-8, whatever a program has printed.
std::string xml_text(std::string_view text) {
    std::string clean;
    while (!text.empty()) {
        const auto first = static_cast<u8>(text.front());
        const std::size_t wanted = first < 0x80                   ? 1
                                   : first < 0xc2 || first > 0xf4 ? 0
                                   : first < 0xe0                 ? 2
                                   : first < 0xf0                 ? 3
                                                                  : 4;
        std::size_t length = 1;
        while (length < std::min(wanted, text.size()) && is_continuation(text[length])) ++length;
        clean += first < ' ' ? " " : length == wanted ? text.substr(0, length) : "\ufffd";
        text.remove_prefix(length);
    }
    return markup_text(clean);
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
std::string svg_opening(const Shape& shape, bool names_font) {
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
        case Shape::Kind::picture:
            return fmt::format(R"(image {} preserveAspectRatio="none" xlink:href="data:image/png;base64,{}")",
                               svg_box(reach_of(shape)), in_base64(shape.picture->png));
        case Shape::Kind::link:
            return fmt::format(R"(a xlink:href="{}" target="_blank" rel="noreferrer")", markup_text(shape.text));
        case Shape::Kind::text:
            break;
    }
    // The browser's measure of a long text differs a little from ours.
    const std::string length = shape.text.size() > 4 ? fmt::format(R"( textLength="{}")", trimmed(to.x - from.x)) : "";
    const std::string font =
        names_font ? font_attributes(shape.face) : fmt::format(R"(class="f{}")", static_cast<int>(shape.face));
    return fmt::format(R"(text x="{}" y="{}" {} font-size="{}"{})", trimmed(from.x), trimmed(from.y), font,
                       trimmed(shape.size), length);
}

std::string paint_attributes(const Shape& shape) {
    if (shape.kind == Shape::Kind::picture || shape.kind == Shape::Kind::link) return {};
    const Colour ink = shape.colour;
    const std::string colour = css_colour({ink.red, ink.green, ink.blue});
    return (shape.thickness > 0 ? fmt::format(R"( stroke="{}" stroke-width="{}")", colour, trimmed(shape.thickness))
                                : fmt::format(R"( fill="{}")", colour)) +
           (ink.alpha == 255 ? "" : fmt::format(R"( opacity="{}")", trimmed(real(ink.alpha) / 255)));
}

// A clip is named by its place, so that pictures in one document agree.
std::string svg_element(const Shape& shape, bool names_font, std::set<std::string>& clips) {
    std::string element = "<" + svg_opening(shape, names_font) + paint_attributes(shape);
    if (crosses_clip(shape)) {
        const Rect clip = shape.clip;
        const std::string id =
            fmt::format("c{}_{}_{}_{}", trimmed(clip.x), trimmed(clip.y), trimmed(clip.w), trimmed(clip.h));
        clips.insert(fmt::format(R"(<clipPath id="{}"><rect {}/></clipPath>)", id, svg_box(clip)));
        element += fmt::format(R"x( clip-path="url(#{})")x", id);
    }
    if (shape.kind == Shape::Kind::link)
        return fmt::format(R"({}><rect {} pointer-events="all"/></a>)", element, svg_box(reach_of(shape)));
    return element + (shape.kind == Shape::Kind::text ? ">" + xml_text(shape.text) + "</text>" : "/>");
}

void note_text(std::array<std::string, all_faces.size()>& texts, const Shape& shape) {
    if (shape.kind != Shape::Kind::text) return;
    for (const Face face : {shape.face, Face::symbols}) texts[static_cast<std::size_t>(face)] += shape.text;
}

}  // namespace

std::string css_colour(Colour colour) {
    return fmt::format("#{:02x}{:02x}{:02x}{}", colour.red, colour.green, colour.blue,
                       colour.alpha == 255 ? "" : fmt::format("{:02x}", colour.alpha));
}

bool is_in_sight(const Shape& shape) {
    const Rect reach = reach_of(shape);
    const Rect& clip = shape.clip;
    return shape.colour.alpha != 0 && reach.x < clip.right() && reach.y < clip.bottom() && reach.right() > clip.x &&
           reach.bottom() > clip.y;
}

bool crosses_clip(const Shape& shape) {
    const Rect reach = reach_of(shape);
    const Rect& clip = shape.clip;
    return reach.x < clip.x || reach.y < clip.y || reach.right() > clip.right() || reach.bottom() > clip.bottom();
}

std::string font_rule(Face face, std::string_view text, const FontSource& fonts) {
    const std::string font = text.empty() ? "" : fonts(face, text);
    if (font.empty()) return {};
    return fmt::format("@font-face {{ font-family: warpchalk-{}; src: url(data:font/ttf;base64,{}); }}\n",
                       face_names[static_cast<std::size_t>(face)], in_base64(font));
}

std::string svg_document(const Drawing& drawing, Point size, float points, const FontSource& fonts) {
    std::string shapes;
    std::set<std::string> clips;
    std::array<std::string, all_faces.size()> texts;
    for (const Shape& shape : drawing) {
        if (!is_in_sight(shape)) continue;
        shapes += svg_element(shape, true, clips) + '\n';
        note_text(texts, shape);
    }
    std::string style;
    if (fonts) {
        style =
            "<style>text { font-synthesis: none; font-kerning: none; font-variant-ligatures: none; white-space: pre; "
            "}\n";
        for (const Face face : all_faces) style += font_rule(face, texts[static_cast<std::size_t>(face)], fonts);
        style += "</style>";
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{}pt" height="{}pt" )"
        R"(viewBox="0 0 {}" fill="none" text-rendering="geometricPrecision" xml:space="preserve">)"
        "\n<defs>{}{}</defs>\n{}</svg>\n",
        trimmed(size.x * points), trimmed(size.y * points), svg_point(size), style, fmt::join(clips, ""), shapes);
}

std::string ShapeLibrary::add(const Drawing& drawing) {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (const Shape& shape : drawing) {
        if (!is_in_sight(shape)) continue;
        const auto [known, is_new] = numbers_.try_emplace(svg_element(shape, false, clips_), numbers_.size());
        if (is_new) {
            shapes_ += known->first;
            note_text(texts_, shape);
        }
        if (runs.empty() || runs.back().second + 1 != known->second) runs.emplace_back(known->second, 0);
        runs.back().second = known->second;
    }
    std::string text;
    for (const auto& [first, last] : runs)
        text += fmt::format("{}{}{}", text.empty() ? "" : " ", first, last > first ? fmt::format("-{}", last) : "");
    return text;
}

std::string ShapeLibrary::definitions() const {
    return fmt::format(R"({}<g id="shapes">{}</g>)", fmt::join(clips_, ""), shapes_);
}

}  // namespace warpchalk::gui
