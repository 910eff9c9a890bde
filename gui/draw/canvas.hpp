// One frame's drawing and input, in design units. It is all that a view knows of the shell, which supplies the virtual
// functions.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gui/draw/surface.hpp"
#include "gui/draw/theme.hpp"
#include "gui/model/base/geometry.hpp"

namespace warpchalk::gui {

enum class Align : u8 { left, centre, right };

struct Touch {
    bool hovered = false;
    bool held = false;
    bool clicked = false;  // Or pressed with Enter.
    bool focused = false;
    bool right_clicked = false;
};

struct MenuItem {
    std::string label;
    bool ticked = false;
    bool heading = false;
};

class Canvas {
public:
    // `scale` is pixels to the design unit.
    Canvas(const Theme& colours, Surface& surface, Input given, float scale);
    virtual ~Canvas() = default;
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    const Theme& theme;
    const Input input;
    Rect bounds() const { return {0, 0, input.size.x / scale_, input.size.y / scale_}; }
    float scale() const { return scale_; }

    // State of the drawing thread that lasts from frame to frame, such as what is being typed.
    template <typename T>
    T& kept() {
        return surface_.kept.get<T>();
    }
    // Approaches `target` over a few frames. In an exported picture it is there at once.
    float eased(std::string_view id, float target);
    Rect eased(const std::string& id, Rect target) {
        return {eased(id + " x", target.x), eased(id + " y", target.y), eased(id + " w", target.w),
                eased(id + " h", target.h)};
    }
    // Asks for another frame, even if the user does nothing.
    void wake_in(double seconds);

    void fill(Rect rect, Colour colour, float radius = 0);
    void outline(Rect rect, Colour colour, float radius = 0, float thickness = 1.5F);
    void dashed_outline(Rect rect, Colour colour);
    void hatch(Rect rect, Colour colour);
    void line(Point from, Point to, Colour colour, float thickness = 1);
    // Leaves and arrives vertically.
    void curve(Point from, Point to, Colour colour, float thickness);
    static Point along_curve(Point from, Point to, float share);
    void disc(Point centre, float radius, Colour colour);
    void triangle(Point a, Point b, Point c, Colour colour);
    void picture(Rect rect, std::shared_ptr<const markdown::Picture> shown);
    // A click opens the address in a browser, here and in an exported file. `index` tells apart those to one address.
    void link(Rect rect, const std::string& address, u64 index);

    // Neither drawing nor the pointer reaches outside `rect`.
    virtual void clipped(Rect rect, const std::function<void()>& draw) = 0;
    // For a picture too sparse to fill `rect`: `draw` is given the same place, in units `factor` times as large.
    void magnified(Rect rect, float factor, const std::function<void(Rect)>& draw);
    // Calls `draw`, and gives where it put text, for what is drawn later to keep clear of.
    std::vector<Rect> places_of_text(const std::function<void()>& draw);

    // No text is drawn or measured smaller than `theme.smallest`.
    float width(std::string_view words, const TextStyle& style) const;
    // `at.y` is the middle of the line. Returns the width.
    float text(Point at, std::string_view words, const TextStyle& style, Align align = Align::left);
    // How far the baseline lies beneath that middle.
    float baseline(const TextStyle& style) const;
    // One line, made a little smaller if it must be, and then cut short with an ellipsis and a tooltip.
    float text_in(Rect rect, std::string_view words, const TextStyle& style, Align align = Align::left);
    // Centred, as small as can still be read. Draws nothing and returns false if even that does not fit.
    bool text_if_fits(Rect rect, std::string_view words, const TextStyle& style);
    // Calls `draw`, whose text is the lines of one passage. In a browser, they can be selected and searched.
    virtual void passage(const std::function<void()>& draw) { draw(); }
    std::vector<std::string_view> wrap(std::string_view words, const TextStyle& style, float room) const;

    // `id` and `index` together are unique within a scrolling area, or outside all of them.
    // This is for one of many, such as a cell, and Tab passes over it.
    Touch touch(Rect rect, std::string_view id, u64 index) { return sense(rect, id, index); }
    // Tab stops at these, and Enter clicks them.
    Touch touch(Rect rect, std::string_view id) { return control(rect, id, std::nullopt); }
    Touch control(Rect rect, std::string_view id, std::optional<u64> index);
    // Notches turned away from the user while the pointer is over `rect`.
    float wheel(Rect rect) const { return hovering(rect) ? input.wheel : 0; }
    // The same for a picture that the wheel zooms. In a browser, a pinch there turns the wheel too.
    float zooming_wheel(Rect rect);
    virtual bool hovering(Rect rect) const = 0;
    // Likewise, where no control is under the pointer. It then has the shape for text.
    virtual bool hovering_text(Rect rect) = 0;
    Point pointer() const { return {input.pointer.x / scale_, input.pointer.y / scale_}; }
    virtual void tooltip(std::string_view words) = 0;
    // Drops down from `anchor` once `open` is true, and stays until an item is picked or the user clicks elsewhere.
    virtual std::optional<std::size_t> menu(Rect anchor, std::string_view id, bool open,
                                            const std::vector<MenuItem>& items) = 0;
    virtual bool menu_open() const = 0;
    // Returns true when Enter is pressed. While it has the keyboard, it heeds a change of `value` only with `replaced`.
    virtual bool text_field(Rect rect, std::string_view id, std::string& value, bool replaced = false) = 0;
    virtual bool field_active() const = 0;
    virtual std::string clipboard() const = 0;
    virtual void set_clipboard(const std::string& words) = 0;
    // Calls `draw` with where the content now lies. `reveal`, in the content's coordinates, is scrolled into sight.
    virtual void scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                           const std::function<void(Rect)>& draw) = 0;
    // Calls `draw` on a layer above everything else, which takes all input: it must see to Esc itself.
    void overlay(const std::function<void()>& draw);
    // Calls `draw` on a layer above the rest. One that covers `only` a part lies above even an overlay.
    virtual void layer(std::optional<Rect> only, const std::function<void()>& draw) = 0;

    // Whether it is among `input.keys`. If so, nothing else will hear of it.
    bool take_key(std::string_view name);
    // For this frame, the window's own keys do nothing, and text is being typed.
    void hold_keyboard() { keyboard_held_ = true; }
    // Gives the keyboard to the next control or field with this id; with an empty one, to none.
    void focus(std::string_view id);
    // Once, when all is drawn: sees to Tab, and gives the keystrokes that are left for the window.
    std::vector<std::string> remaining_keys();

protected:
    // What fits in `room`. All are in pixels, and `height` is that of the line.
    struct Measure {
        float width = 0;
        std::size_t bytes = 0;
    };
    virtual Measure measure(std::string_view words, Face face, float height, float room) const = 0;
    virtual float ascent(Face face, float height) const = 0;
    virtual Rect clip() const = 0;
    virtual void paint(const Shape& shape) = 0;
    virtual Touch sense(Rect rect, std::string_view id, std::optional<u64> index) = 0;
    // Never 0, and different in each scrolling area.
    virtual u32 number_of(std::string_view id, u64 index) const = 0;
    virtual void scroll_to_last_control() = 0;
    virtual void leave_field() = 0;
    virtual void open_link(const std::string& address) = 0;

    Point pixels(Point point) const { return {point.x * scale_, point.y * scale_}; }
    // Edges on whole pixels stay sharp.
    Point whole_pixels(Point point) const;
    float pixel_size(const TextStyle& style) const;
    // Whether it has the keyboard.
    bool add_tab_stop(u32 stop, std::string_view id);
    // Whether Tab would go round to the first control, with no overlay to keep it.
    bool at_last_stop() const { return !covered_ && !tab_stops_.empty() && tab_stops_.back() == surface_.focus; }
    bool steer_menu(const std::vector<MenuItem>& items);

    Surface& surface_;
    float scale_;
    bool keyboard_held_ = false;

private:
    void emit(Shape shape);
    Measure fit(std::string_view words, const TextStyle& style, float room) const {
        return measure(words, style.face, pixel_size(style), room);
    }
    std::optional<TextStyle> shrunk(std::string_view words, TextStyle style, float room, float smallest) const;
    void move_focus(int by);

    std::vector<DrawnText>* log_ = nullptr;
    std::vector<Rect>* text_places_ = nullptr;
    std::vector<std::string> keystrokes_;
    std::vector<u32> tab_stops_;
    bool covered_ = false;  // By an overlay.
};

}  // namespace warpchalk::gui
