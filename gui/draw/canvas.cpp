#include "gui/draw/canvas.hpp"

#include <cfloat>
#include <cmath>
#include <ranges>
#include <utility>

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// From its top, as a share of its height.
constexpr float middle_of_line = 0.54F;

}  // namespace

Canvas::Canvas(const Theme& colours, Surface& surface, Input given, float scale)
    : theme(colours), input(std::move(given)), surface_(surface), scale_(scale), keystrokes_(input.keys) {
    if (surface.log) log_ = &surface.log.emplace().text;
    if (surface.drawing) surface.drawing->clear();
    surface.next_frame.reset();
    surface.zooming.clear();
    if (input.clicks > 0) surface.focus = 0;
}

void Canvas::wake_in(double seconds) {
    surface_.next_frame = std::min(seconds, surface_.next_frame.value_or(seconds));
}

float Canvas::zooming_wheel(Rect rect) {
    surface_.zooming.push_back({rect.x * scale_, rect.y * scale_, rect.w * scale_, rect.h * scale_});
    return wheel(rect);
}

float Canvas::eased(std::string_view id, float target) {
    constexpr float time_constant = 0.07F;
    // The first frame after a rest comes long after the one before it.
    constexpr float longest_frame = 0.05F;
    float& value = surface_.eased.try_emplace(number_of(id, 0), target).first->second;
    value += (target - value) * (1 - std::exp(-std::min(input.elapsed, longest_frame) / time_constant));
    if (!surface_.live || !(std::abs(target - value) > 1e-3F + 1e-5F * std::abs(target))) {
        value = target;
    } else {
        wake_in(0);
    }
    return value;
}

Point Canvas::whole_pixels(Point point) const {
    return {std::round(point.x * scale_), std::round(point.y * scale_)};
}

void Canvas::emit(Shape shape) {
    paint(shape);
    if (!surface_.drawing) return;
    shape.clip = clip();
    surface_.drawing->push_back(std::move(shape));
}

void Canvas::fill(Rect rect, Colour colour, float radius) {
    if (rect.w > 0 && rect.h > 0) outline(rect, colour, radius, 0);
}

void Canvas::outline(Rect rect, Colour colour, float radius, float thickness) {
    const Point corner = whole_pixels({rect.x, rect.y});
    emit({Shape::Kind::box,
          colour,
          {corner, corner, whole_pixels({rect.right(), rect.bottom()})},
          radius * scale_,
          thickness * scale_});
}

void Canvas::dashed_outline(Rect rect, Colour colour) {
    constexpr float period = 7;
    constexpr float dash = 4;
    constexpr float pen = 1.5F;
    for (int i = 0; real(i) * period < rect.w; ++i) {
        const float x = rect.x + real(i) * period;
        for (const float y : {rect.y, rect.bottom() - pen}) fill({x, y, std::min(dash, rect.right() - x), pen}, colour);
    }
    for (int i = 0; real(i) * period < rect.h; ++i) {
        const float y = rect.y + real(i) * period;
        for (const float x : {rect.x, rect.right() - pen}) fill({x, y, pen, std::min(dash, rect.bottom() - y)}, colour);
    }
}

void Canvas::hatch(Rect rect, Colour colour) {
    constexpr float period = 9;
    clipped(rect, [&] {
        for (int i = 0; real(i) * period < rect.w + rect.h; ++i) {
            const float x = rect.x + real(i) * period;
            line({x + 1, rect.y - 1}, {x - rect.h - 1, rect.bottom() + 1}, colour, 1.6F);
        }
    });
}

void Canvas::line(Point from, Point to, Colour colour, float thickness) {
    emit({Shape::Kind::line, colour, {pixels(from), pixels(from), pixels(to)}, 0, thickness * scale_});
}

void Canvas::curve(Point from, Point to, Colour colour, float thickness) {
    emit({Shape::Kind::curve,
          colour,
          {pixels(from), pixels({from.x, (from.y + to.y) / 2}), pixels(to)},
          0,
          thickness * scale_});
}

Point Canvas::along_curve(Point from, Point to, float share) {
    const float rest = 1 - share;
    const float across = share * share * (3 - 2 * share);
    const float down = 1.5F * share * rest + share * share * share;
    return {from.x + (to.x - from.x) * across, from.y + (to.y - from.y) * down};
}

void Canvas::disc(Point centre, float radius, Colour colour) {
    emit({Shape::Kind::disc, colour, {pixels(centre), pixels(centre), pixels(centre)}, radius * scale_});
}

void Canvas::triangle(Point a, Point b, Point c, Colour colour) {
    // All are clockwise, which is what a back end may need to smooth their edges.
    if ((b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x)) std::swap(b, c);
    emit({Shape::Kind::triangle, colour, {pixels(a), pixels(b), pixels(c)}});
}

void Canvas::picture(Rect rect, std::shared_ptr<const markdown::Picture> shown) {
    const Point corner = whole_pixels({rect.x, rect.y});
    emit({.kind = Shape::Kind::picture,
          .points = {corner, corner, whole_pixels({rect.right(), rect.bottom()})},
          .picture = std::move(shown)});
}

void Canvas::link(Rect rect, const std::string& address, u64 index) {
    const Point corner = pixels({rect.x, rect.y});
    emit({.kind = Shape::Kind::link,
          .points = {corner, corner, pixels({rect.right(), rect.bottom()})},
          .text = address});
    const Touch touched = control(rect, "link " + address, index);
    if (touched.hovered) tooltip(address);
    if (touched.clicked) open_link(address);
}

void Canvas::magnified(Rect rect, float factor, const std::function<void(Rect)>& draw) {
    const auto times = [](Rect box, float by) { return Rect{box.x * by, box.y * by, box.w * by, box.h * by}; };
    const std::size_t texts_before = surface_.log ? surface_.log->text.size() : 0;
    const std::size_t controls_before = surface_.log ? surface_.log->controls.size() : 0;
    const float usual = std::exchange(scale_, scale_ * factor);
    draw(times(rect, 1 / factor));
    scale_ = usual;
    if (!surface_.log) return;
    for (DrawnText& drawn : surface_.log->text | std::views::drop(texts_before)) drawn.ink = times(drawn.ink, factor);
    for (DrawnControl& drawn : surface_.log->controls | std::views::drop(controls_before))
        drawn.rect = times(drawn.rect, factor);
}

std::vector<Rect> Canvas::places_of_text(const std::function<void()>& draw) {
    std::vector<Rect> places;
    std::vector<Rect>* const outer = std::exchange(text_places_, &places);
    draw();
    text_places_ = outer;
    if (outer != nullptr) outer->insert(outer->end(), places.begin(), places.end());
    return places;
}

float Canvas::pixel_size(const TextStyle& style) const {
    const float line = line_height_in_ems[static_cast<std::size_t>(style.face)] * scale_;
    return std::max(std::ceil(theme.smallest * line - 0.01F), std::round(style.size * line));
}

float Canvas::width(std::string_view words, const TextStyle& style) const {
    return words.empty() ? 0 : fit(words, style, FLT_MAX).width / scale_;
}

float Canvas::text(Point at, std::string_view words, const TextStyle& style, Align align) {
    if (words.empty()) return 0;
    const float wide = width(words, style);
    const float x = at.x - (align == Align::left ? 0 : align == Align::centre ? wide / 2 : wide);
    const float size = pixel_size(style);
    const Point start{std::round(x * scale_),
                      std::round(at.y * scale_ - size * middle_of_line) + ascent(style.face, size)};
    const float em = size / line_height_in_ems[static_cast<std::size_t>(style.face)];
    if (text_places_ != nullptr) text_places_->push_back(Rect{x, at.y, wide, 0}.with_height(em / scale_));
    emit({Shape::Kind::text,
          style.colour,
          {start, start, {start.x + wide * scale_, start.y}},
          em,
          0,
          style.face,
          std::string(words)});
    if (log_ != nullptr) {
        // Text that has been scrolled out of sight overlaps nothing.
        const Rect sight = clip();
        const float left = std::max(x, sight.x / scale_);
        const float reach = std::max(style.size, theme.smallest) * 0.4F;
        const float top = std::max(at.y - reach, sight.y / scale_);
        const Rect ink{left, top, std::min(x + wide, sight.right() / scale_) - left,
                       std::min(at.y + reach, sight.bottom() / scale_) - top};
        if (ink.w > 0 && ink.h > 0) log_->push_back({std::string(words), ink, ink.w < wide - 1, em});
    }
    return wide;
}

float Canvas::baseline(const TextStyle& style) const {
    const float size = pixel_size(style);
    return (ascent(style.face, size) - size * middle_of_line) / scale_;
}

std::optional<TextStyle> Canvas::shrunk(std::string_view words, TextStyle style, float room, float smallest) const {
    while (width(words, style) > room) {
        style.size -= 0.5F;
        if (style.size < smallest) return std::nullopt;
    }
    return style;
}

float Canvas::text_in(Rect rect, std::string_view words, const TextStyle& style, Align align) {
    const Point at{align == Align::left     ? rect.x
                   : align == Align::centre ? rect.centre().x
                                            : rect.right(),
                   rect.centre().y};
    const float smallest = std::max(theme.smallest, style.size * 0.78F);
    if (const auto fitted = shrunk(words, style, rect.w, smallest)) return text(at, words, *fitted, align);

    const TextStyle small = style.sized(smallest);
    const float room = std::max(1.0F, (rect.w - width("…", small)) * scale_);
    if (hovering(rect)) tooltip(words);
    const std::size_t logged = log_ != nullptr ? log_->size() : 0;
    const float wide = text(at, std::string(words.substr(0, fit(words, small, room).bytes)) + "…", small, align);
    if (log_ != nullptr && log_->size() > logged) log_->back().shortened = true;
    return wide;
}

bool Canvas::text_if_fits(Rect rect, std::string_view words, const TextStyle& style) {
    const TextStyle low = style.sized(std::min(std::max(style.size, theme.smallest), rect.h * 0.9F));
    if (low.size < theme.smallest) return false;
    const auto fitted = shrunk(words, low, rect.w, theme.smallest);
    if (fitted) text(rect.centre(), words, *fitted, Align::centre);
    return fitted.has_value();
}

std::vector<std::string_view> Canvas::wrap(std::string_view words, const TextStyle& style, float room) const {
    std::vector<std::string_view> lines;
    while (!words.empty()) {
        const std::string_view paragraph = words.substr(0, words.find('\n'));
        std::size_t length = paragraph.empty() ? 0 : fit(paragraph, style, std::max(room, 1.0F) * scale_).bytes;
        if (length < paragraph.size()) {
            const std::size_t space = paragraph.rfind(' ', length);
            length = space != std::string_view::npos && space > 0 ? space : std::max<std::size_t>(length, 1);
            while (length < paragraph.size() && is_continuation(paragraph[length])) ++length;
        }
        lines.push_back(words.substr(0, length));
        words.remove_prefix(length);
        if (words.starts_with(' ') || words.starts_with('\n')) words.remove_prefix(1);
    }
    return lines;
}

}  // namespace warpchalk::gui
