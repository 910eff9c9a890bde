#include "gui/draw/canvas.hpp"

#include <ranges>
#include <utility>

#include "gui/draw/imgui_units.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// ImGui sizes a font from its ascender to its descender.
constexpr std::array<float, 3> line_height_in_ems{1.3F, 1.3F, 1.257F};

ImDrawList& layer() {
    return *ImGui::GetWindowDrawList();
}

}  // namespace

void Canvas::keep(Shape shape) {
    for (Point& point : shape.points) {
        const ImVec2 at = shape.kind == Shape::Kind::box ? whole_pixels(point, scale_) : pixels(point, scale_);
        point = {at.x, at.y};
    }
    shape.size *= scale_;
    shape.thickness *= scale_;
    const ImVec2 low = layer().GetClipRectMin();
    const ImVec2 high = layer().GetClipRectMax();
    shape.clip = {low.x, low.y, high.x - low.x, high.y - low.y};
    surface_.drawing->push_back(std::move(shape));
}

void Canvas::fill(Rect rect, Colour colour, float radius) {
    if (rect.w <= 0 || rect.h <= 0) return;
    layer().AddRectFilled(top_left(rect, scale_), bottom_right(rect, scale_), packed(colour), radius * scale_);
    if (surface_.drawing) keep({Shape::Kind::box, colour, {{rect.x, rect.y}, {rect.right(), rect.bottom()}}, radius});
}

void Canvas::outline(Rect rect, Colour colour, float radius, float thickness) {
    layer().AddRect(top_left(rect, scale_), bottom_right(rect, scale_), packed(colour), radius * scale_, 0,
                    thickness * scale_);
    if (surface_.drawing)
        keep({Shape::Kind::box, colour, {{rect.x, rect.y}, {rect.right(), rect.bottom()}}, radius, thickness});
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
    layer().PushClipRect(top_left(rect, scale_), bottom_right(rect, scale_), true);
    for (int i = 0; real(i) * period < rect.w + rect.h; ++i) {
        const float x = rect.x + real(i) * period;
        line({x + 1, rect.y - 1}, {x - rect.h - 1, rect.bottom() + 1}, colour, 1.6F);
    }
    layer().PopClipRect();
}

void Canvas::line(Point from, Point to, Colour colour, float thickness) {
    layer().AddLine(pixels(from, scale_), pixels(to, scale_), packed(colour), thickness * scale_);
    if (surface_.drawing) keep({Shape::Kind::line, colour, {from, to}, 0, thickness});
}

void Canvas::curve(Point from, Point to, Colour colour, float thickness) {
    const float middle = (from.y + to.y) / 2;
    layer().AddBezierCubic(pixels(from, scale_), pixels({from.x, middle}, scale_), pixels({to.x, middle}, scale_),
                           pixels(to, scale_), packed(colour), thickness * scale_, 32);
    if (surface_.drawing) keep({Shape::Kind::curve, colour, {from, to}, 0, thickness});
}

Point Canvas::along_curve(Point from, Point to, float share) {
    const float rest = 1 - share;
    const float across = share * share * (3 - 2 * share);
    const float down = 1.5F * share * rest + share * share * share;
    return {from.x + (to.x - from.x) * across, from.y + (to.y - from.y) * down};
}

void Canvas::disc(Point centre, float radius, Colour colour) {
    layer().AddCircleFilled(pixels(centre, scale_), radius * scale_, packed(colour));
    if (surface_.drawing) keep({Shape::Kind::disc, colour, {centre}, radius});
}

void Canvas::triangle(Point a, Point b, Point c, Colour colour) {
    // ImGui smooths the edges of clockwise shapes only.
    if ((b.x - a.x) * (c.y - a.y) < (b.y - a.y) * (c.x - a.x)) std::swap(b, c);
    layer().AddTriangleFilled(pixels(a, scale_), pixels(b, scale_), pixels(c, scale_), packed(colour));
    if (surface_.drawing) keep({Shape::Kind::triangle, colour, {a, b, c}});
}

void Canvas::clipped(Rect rect, const std::function<void()>& draw) {
    ImGui::PushClipRect(top_left(rect, scale_), bottom_right(rect, scale_), true);
    draw();
    ImGui::PopClipRect();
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
    if (words.empty()) return 0;
    return font(style)->CalcTextSizeA(pixel_size(style), FLT_MAX, 0, words.data(), words.data() + words.size()).x /
           scale_;
}

float Canvas::text(Point at, std::string_view words, const TextStyle& style, Align align) {
    if (words.empty()) return 0;
    const float wide = width(words, style);
    const float x = at.x - (align == Align::left ? 0 : align == Align::centre ? wide / 2 : wide);
    const float size = pixel_size(style);
    const ImVec2 corner{std::round(x * scale_), std::round(at.y * scale_ - size * 0.54F)};
    layer().AddText(font(style), size, corner, packed(style.colour), words.data(), words.data() + words.size());
    const float em = size / line_height_in_ems[static_cast<std::size_t>(style.face)];
    if (text_places_ != nullptr) text_places_->push_back(Rect{x, at.y, wide, 0}.with_height(em / scale_));
    if (surface_.drawing) {
        const Point start{corner.x / scale_, (corner.y + font(style)->GetFontBaked(size)->Ascent) / scale_};
        keep({Shape::Kind::text,
              style.colour,
              {start, {start.x + wide, start.y}},
              em / scale_,
              0,
              style.face,
              std::string(words)});
    }
    if (log_ != nullptr) {
        // Text that has been scrolled out of sight overlaps nothing.
        const ImVec2 low = layer().GetClipRectMin();
        const ImVec2 high = layer().GetClipRectMax();
        const float left = std::max(x, low.x / scale_);
        const float reach = std::max(style.size, theme.smallest) * 0.4F;
        const float top = std::max(at.y - reach, low.y / scale_);
        const Rect ink{left, top, std::min(x + wide, high.x / scale_) - left,
                       std::min(at.y + reach, high.y / scale_) - top};
        if (ink.w > 0 && ink.h > 0) log_->push_back({std::string(words), ink, ink.w < wide - 1, em});
    }
    return wide;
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
    const char* rest = nullptr;
    const float room = std::max(1.0F, (rect.w - width("…", small)) * scale_);
    font(small)->CalcTextSizeA(pixel_size(small), room, 0, words.data(), words.data() + words.size(), &rest);
    if (hovering(rect)) tooltip(words);
    const std::size_t logged = log_ != nullptr ? log_->size() : 0;
    const float wide =
        text(at, std::string(words.substr(0, static_cast<std::size_t>(rest - words.data()))) + "…", small, align);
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
        const char* rest = paragraph.data();
        if (!paragraph.empty()) {
            font(style)->CalcTextSizeA(pixel_size(style), std::max(room, 1.0F) * scale_, 0, paragraph.data(),
                                       paragraph.data() + paragraph.size(), &rest);
        }
        auto length = static_cast<std::size_t>(rest - paragraph.data());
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
