#include "gui/web/web_canvas.hpp"

#include <cmath>
#include <unordered_map>
#include <utility>

#include "gui/draw/scrolling.hpp"
#include "gui/web/host.hpp"
#include "sim/base/digest.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr float bar_width = 10;
// With this on each side, the smallest button is 44 of the page's pixels high.
constexpr float finger_reach = 13;
constexpr std::array ascent_in_ems{1.025F, 1.025F, 0.984F, 1.025F, 0.928F};

// In ems. The page paints without kerning, so a line is as wide as its characters.
float advance_of(Face face, std::string_view character) {
    static std::unordered_map<u64, float> known;
    auto key = static_cast<u64>(face) + 1;
    for (const char byte : character) key = key << 8 | static_cast<u8>(byte);
    const auto [found, is_new] = known.try_emplace(key);
    if (is_new) found->second = host().call<float>("advance", static_cast<int>(face), std::string(character));
    return found->second;
}

Rect intersection(Rect one, Rect other) {
    const Point low{std::max(one.x, other.x), std::max(one.y, other.y)};
    return {low.x, low.y, std::max(0.0F, std::min(one.right(), other.right()) - low.x),
            std::max(0.0F, std::min(one.bottom(), other.bottom()) - low.y)};
}

// To just inside the nearest control, if the finger is on none and one is within reach.
Point nudge_to_control(Point finger, const std::vector<Rect>& controls, float reach) {
    Point nudge;
    for (const Rect& rect : controls) {
        if (rect.contains(finger)) return {};
        const Point step{std::clamp(finger.x, rect.x + 1, rect.right() - 1) - finger.x,
                         std::clamp(finger.y, rect.y + 1, rect.bottom() - 1) - finger.y};
        if (const float distance = std::hypot(step.x, step.y); distance < reach) {
            reach = distance;
            nudge = step;
        }
    }
    return nudge;
}

}  // namespace

Input WebCanvas::as_meant(const PageInput& given, Surface& surface) {
    Kept& kept = surface.kept.get<Kept>();
    Input input = given.input;
    input.typing = kept.typing;
    if (!given.by_touch) return input;
    if (input.clicks > 0) {
        kept.nudge = nudge_to_control(input.pointer, kept.controls, finger_reach * given.density);
        kept.taps = input.clicks;
    }
    // A finger has clicked only once it is lifted where it came down.
    if (input.dragging) kept.taps = 0;
    input.clicks = input.button_down ? 0 : std::exchange(kept.taps, 0);
    input.pointer = {input.pointer.x + kept.nudge.x, input.pointer.y + kept.nudge.y};
    return input;
}

WebCanvas::WebCanvas(const Theme& colours, Surface& surface, const PageInput& given, float scale,
                     PageElements& elements)
    : Canvas(colours, surface, as_meant(given, surface), scale),
      page_(given),
      elements_(elements),
      kept_(kept<Kept>()),
      clip_{0, 0, input.size.x, input.size.y},
      reachable_(!kept_.covered) {
    elements = {};
    kept_.controls.clear();
    if (given.input.clicks > 0) {
        kept_.pressed_at = input.pointer;
        kept_.flung = 0;
    }
    if (given.field != 0) surface.focus = given.field;
    fill(bounds(), theme.window);
}

WebCanvas::~WebCanvas() {
    if (!input.button_down) kept_.pressed = kept_.swiped = 0;
    if (elements_.menu.empty()) kept_.menu = 0;
    if (surface_.pointer_hidden) elements_.cursor = "none";
    elements_.at_last_control = at_last_stop();
    if (!has_overlay_) elements_.zooming = surface_.zooming;
    kept_.dragged = input.dragging;
    kept_.covered = has_overlay_;
    kept_.typing = keyboard_held_ || field_active();
}

Rect WebCanvas::in_pixels(Rect rect) const {
    const Point low = whole_pixels({rect.x, rect.y});
    const Point high = whole_pixels({rect.right(), rect.bottom()});
    return {low.x, low.y, high.x - low.x, high.y - low.y};
}

Rect WebCanvas::part_in_sight(Rect rect) const {
    return intersection(clip_, in_pixels(rect));
}

void WebCanvas::clipped(Rect rect, const std::function<void()>& draw) {
    const Rect outer = std::exchange(clip_, intersection(clip_, in_pixels(rect)));
    draw();
    clip_ = outer;
}

void WebCanvas::passage(const std::function<void()>& draw) {
    const auto before = std::ssize(*surface_.drawing);
    draw();
    PageElements::Passage passage;
    std::copy_if(surface_.drawing->begin() + before, surface_.drawing->end(), std::back_inserter(passage.lines),
                 [](const Shape& shape) { return shape.kind == Shape::Kind::text; });
    if (passage.lines.empty() || clip_.w <= 0 || clip_.h <= 0) return;
    if (passage.lines.back().points[0].y > clip_.y && passage.lines.front().points[0].y < clip_.bottom())
        elements_.passages.push_back(std::move(passage));
}

void WebCanvas::layer(std::optional<Rect> only, const std::function<void()>& draw) {
    if (!only) {
        has_overlay_ = true;
        kept_.controls.clear();
        elements_ = {.copied = elements_.copied, .opened = elements_.opened};
    }
    const bool beneath = std::exchange(reachable_, true);
    pointer_taken_ = false;
    clipped(only.value_or(bounds()), draw);
    reachable_ = beneath;
}

Canvas::Measure WebCanvas::measure(std::string_view words, Face face, float height, float room) const {
    const float em = height / line_height_in_ems[static_cast<std::size_t>(face)];
    Measure fitted;
    while (fitted.bytes < words.size()) {
        std::size_t end = fitted.bytes + 1;
        while (end < words.size() && is_continuation(words[end])) ++end;
        const float width = fitted.width + em * advance_of(face, words.substr(fitted.bytes, end - fitted.bytes));
        if (width >= room) break;
        fitted = {width, end};
    }
    return fitted;
}

float WebCanvas::ascent(Face face, float height) const {
    const auto index = static_cast<std::size_t>(face);
    return std::ceil(height / line_height_in_ems[index] * ascent_in_ems[index]);
}

u32 WebCanvas::number_of(std::string_view id, u64 index) const {
    return static_cast<u32>(Digest().add(scope_).add(std::as_bytes(std::span(id))).add(index).value()) | 1U;
}

bool WebCanvas::hovering(Rect rect) const {
    return reachable_ && !surface_.pointer_hidden && !menu_open() && kept_.swiped == 0 &&
           intersection(clip_, in_pixels(rect)).contains(input.pointer);
}

bool WebCanvas::hovering_text(Rect rect) {
    if (!hovering(rect) || pointer_taken_) return false;
    elements_.cursor = "text";
    return true;
}

Touch WebCanvas::sense(Rect rect, std::string_view id, std::optional<u64> index) {
    last_control_ = rect;
    if (const Rect shown = part_in_sight(rect); shown.w > 2 && shown.h > 2) kept_.controls.push_back(shown);
    const u32 number = number_of(id, index.value_or(0));
    const bool hovered = !pointer_taken_ && (kept_.pressed == 0 || kept_.pressed == number) && hovering(rect);
    if (hovered) {
        pointer_taken_ = true;
        elements_.cursor = "pointer";
        if (page_.input.clicks > 0) kept_.pressed = number;
    }
    const bool pressed = kept_.pressed == number;
    // A finger that has just come down may be about to scroll, so it holds nothing until it is lifted or has moved.
    const bool held = page_.by_touch ? (input.button_down ? kept_.dragged : hovered) : input.button_down;
    return {.hovered = hovered,
            .held = pressed && held,
            .clicked = pressed && hovered && !input.button_down,
            .right_clicked = hovered && page_.right_click};
}

std::optional<std::size_t> WebCanvas::menu(Rect anchor, std::string_view id, bool open,
                                           const std::vector<MenuItem>& items) {
    const u32 number = number_of(id, 0);
    if (open) kept_.menu = number;
    if (kept_.menu != number) return std::nullopt;
    if (open || !page_.menu_choice) {
        elements_.menu = items;
        elements_.menu_anchor = in_pixels(anchor);
        return std::nullopt;
    }
    const auto choice = static_cast<std::size_t>(*page_.menu_choice);
    return choice < items.size() && !items[choice].heading ? std::optional(choice) : std::nullopt;
}

bool WebCanvas::field_active() const {
    return std::ranges::count(elements_.fields, surface_.focus, &PageElements::Field::number) != 0;
}

bool WebCanvas::text_field(Rect rect, std::string_view id, std::string& value, bool replaced) {
    const u32 number = number_of(id, 0);
    const bool active = add_tab_stop(number, id);
    if (active && std::exchange(surface_.focus_arriving, false)) wanted_in_sight_ = rect;
    if (page_.field == number && page_.field_text && !replaced) value = *page_.field_text;
    const auto heard = [&](std::string_view key) {
        return active && input.typing && std::ranges::count(input.keys, key) != 0;
    };
    if (heard("Enter") || heard("Esc")) surface_.focus = 0;
    fill(rect, theme.window, 6);
    outline(rect, active ? theme.accent : theme.rule, 6);
    if (!surface_.live) text_in(rect.inset(8, 0), value, theme.figures());
    if (const Rect shown = intersection(clip_, in_pixels(rect)); shown.h > 0 || active)
        elements_.fields.push_back(
            {number, std::string(id), value, shown, theme.figures().size * scale_, surface_.focus == number});
    return heard("Enter");
}

Point WebCanvas::swipe_on(Rect rect, u32 area, Point most) {
    if (page_.by_touch && input.dragging && !kept_.dragged && reachable_ && kept_.swiped == 0 &&
        intersection(clip_, in_pixels(rect)).contains(kept_.pressed_at)) {
        const bool upright =
            std::abs(input.pointer.y - kept_.pressed_at.y) > std::abs(input.pointer.x - kept_.pressed_at.x);
        if (upright ? most.y > 0 : most.x > 0 && kept_.pressed == 0) {
            kept_.swiped = kept_.flung = area;
            kept_.pressed = 0;
            kept_.speed = {};
        }
    }
    if (kept_.flung != area || input.elapsed <= 0) return {};
    constexpr float seconds_to_follow = 0.05F;
    constexpr float seconds_to_slow = 0.3F;
    Point& speed = kept_.speed;
    if (kept_.swiped == area) {
        const float kept = std::exp(-input.elapsed / seconds_to_follow);
        speed = {std::lerp(-page_.moved.x / input.elapsed, speed.x, kept),
                 std::lerp(-page_.moved.y / input.elapsed, speed.y, kept)};
        return {-page_.moved.x, -page_.moved.y};
    }
    const float kept = std::exp(-input.elapsed / seconds_to_slow);
    speed = {speed.x * kept, speed.y * kept};
    if (std::hypot(speed.x, speed.y) < 40 * page_.density) kept_.flung = 0;
    wake_in(0);
    return {speed.x * input.elapsed, speed.y * input.elapsed};
}

Point WebCanvas::push_on(Rect rect, u32 area, Point most, bool focused) {
    Point push = swipe_on(rect, area, most);
    if (!wheel_taken_ && hovering(rect) && (most.x > 0 || most.y > 0)) {
        wheel_taken_ = true;
        push = {push.x + page_.scrolled.x, push.y + page_.scrolled.y};
    }
    const auto keyed = [&](std::string_view on, std::string_view back) {
        return !focused ? 0.0F : take_key(on) ? 48.0F : take_key(back) ? -48.0F : 0.0F;
    };
    return {push.x / scale_ + keyed("Right", "Left"), push.y / scale_ + keyed("Down", "Up")};
}

float WebCanvas::scroll_bar(Rect track, bool upright, float offset, float most) {
    const float length = upright ? track.h : track.w;
    const float grip = std::min(length, std::max(20.0F, length * length / (length + most)));
    const Touch touch = page_.by_touch ? Touch{} : sense(track, "scroll bar", upright);
    if (touch.held && grip < length)
        offset = most * ((upright ? pointer().y - track.y : pointer().x - track.x) - grip / 2) / (length - grip);
    const float start = (length - grip) * std::clamp(offset / most, 0.0F, 1.0F);
    const Rect shown =
        upright ? Rect{track.x, track.y + start, track.w, grip} : Rect{track.x + start, track.y, grip, track.h};
    fill(shown.inset(2), touch.hovered || touch.held ? theme.muted : theme.rule, 3);
    return offset;
}

void WebCanvas::scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                          const std::function<void(Rect)>& draw) {
    const u32 area = number_of(id, 0);
    const bool wide = content.x > rect.w;
    const bool tall = content.y > rect.h + 0.5F;
    const bool focused = (wide || tall) && add_tab_stop(area, id);
    if (focused) outline(rect.inset(-1), theme.chosen, 7, 2);
    const Rect room{rect.x, rect.y, rect.w - (tall ? bar_width : 0), rect.h - (wide ? bar_width : 0)};
    const Point most{wide ? content.x - room.w : 0, tall ? content.y - room.h : 0};
    const auto within = [most](Point at) {
        return Point{std::clamp(at.x, 0.0F, most.x), std::clamp(at.y, 0.0F, most.y)};
    };
    const auto showing = [room](Point from, Rect part) {
        return Point{scroll_to_show(0, room.w, part.x, part.right()),
                     scroll_to_show(from.y, room.h, part.y, part.bottom())};
    };
    Point& scroll = kept_.scrolls[area];
    scroll = within(reveal ? showing(scroll, *reveal) : scroll);
    const Point drawn = scroll;
    const Rect whole{rect.x - scroll.x, rect.y - scroll.y, std::max(content.x, room.w), std::max(content.y, room.h)};

    const u32 outer = std::exchange(scope_, area);
    const std::optional<Rect> wanted_before = std::exchange(wanted_in_sight_, std::nullopt);
    clipped(room, [&] { draw(whole); });
    if (const auto wanted = wanted_in_sight_) {
        scroll = showing(scroll, {wanted->x - whole.x, wanted->y - whole.y, wanted->w, wanted->h});
        // An area around this one shows it too.
        wanted_in_sight_->y -= within(scroll).y - drawn.y;
    } else {
        wanted_in_sight_ = wanted_before;
    }
    if (tall) scroll.y = scroll_bar({room.right(), room.y, bar_width, room.h}, true, scroll.y, most.y);
    if (wide) scroll.x = scroll_bar({room.x, room.bottom(), room.w, bar_width}, false, scroll.x, most.x);
    scope_ = outer;
    const Point push = push_on(rect, area, most, focused);
    scroll = within({scroll.x + push.x, scroll.y + push.y});
    if (scroll.x != drawn.x || scroll.y != drawn.y) wake_in(0);
}

}  // namespace warpchalk::gui
