// One frame's drawing and input, in design units. It is all that a view knows of Dear ImGui.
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
    // Within an ImGui frame. `scale` is pixels to the design unit.
    Canvas(const Theme& colours, Surface& surface, float scale);
    ~Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    const Theme& theme;
    Rect bounds() const;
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
    // In seconds, from some time in the past.
    double now() const;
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

    // Neither drawing nor the pointer reaches outside `rect`.
    void clipped(Rect rect, const std::function<void()>& draw);
    // For a picture too sparse to fill `rect`: `draw` is given the same place, in units `factor` times as large.
    void magnified(Rect rect, float factor, const std::function<void(Rect)>& draw);
    // Calls `draw`, and gives where it put text, for what is drawn later to keep clear of.
    std::vector<Rect> places_of_text(const std::function<void()>& draw);

    // No text is drawn or measured smaller than `theme.smallest`.
    float width(std::string_view words, const TextStyle& style) const;
    // `at.y` is the middle of the line. Returns the width.
    float text(Point at, std::string_view words, const TextStyle& style, Align align = Align::left);
    // One line, made a little smaller if it must be, and then cut short with an ellipsis and a tooltip.
    float text_in(Rect rect, std::string_view words, const TextStyle& style, Align align = Align::left);
    // Centred, as small as can still be read. Draws nothing and returns false if even that does not fit.
    bool text_if_fits(Rect rect, std::string_view words, const TextStyle& style);
    std::vector<std::string_view> wrap(std::string_view words, const TextStyle& style, float room) const;

    // `id` and `index` together are unique within a scrolling area, or outside all of them.
    // This is for one of many, such as a cell, and Tab passes over it.
    Touch touch(Rect rect, std::string_view id, u64 index);
    // Tab stops at these, and Enter clicks them.
    Touch touch(Rect rect, std::string_view id) { return control(rect, id, std::nullopt); }
    Touch control(Rect rect, std::string_view id, std::optional<u64> index);
    // Notches turned away from the user while the pointer is over `rect`.
    float wheel(Rect rect) const;
    bool hovering(Rect rect) const;
    Point pointer() const;
    void tooltip(std::string_view words);
    // Drops down from `anchor` once `open` is true, and stays until an item is picked or the user clicks elsewhere.
    std::optional<std::size_t> menu(Rect anchor, std::string_view id, bool open, const std::vector<MenuItem>& items);
    // Returns true when Enter is pressed. While it has the keyboard, it heeds a change of `value` only with `replaced`.
    bool text_field(Rect rect, std::string_view id, std::string& value, bool replaced = false);
    // Calls `draw` with where the content now lies. `reveal`, in the content's coordinates, is scrolled into sight.
    void scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                   const std::function<void(Rect)>& draw);
    // Calls `draw` on a layer above everything else, which takes all input: it must see to Esc itself.
    void overlay(const std::function<void()>& draw);
    // Calls `draw` on a layer above even that, which covers only `rect`.
    void banner(Rect rect, const std::function<void()>& draw);

    // Keystrokes are named "z", "Z", "?", "Space", "Enter", "Esc", "Tab", "Left", "Shift+Left", "PageDown", "Ctrl+E".
    // Whether it was pressed in this frame. If so, nothing else will hear of it.
    bool take_key(std::string_view name);
    // Whether a text field has the keyboard.
    bool typing() const;
    // For this frame, the window's own keys do nothing.
    void hold_keyboard() { keyboard_held_ = true; }
    // Gives the keyboard to the next control or field with this id; with an empty one, to none.
    void focus(std::string_view id);
    // Once, when all is drawn: sees to Tab, and gives the keystrokes that are left for the window.
    std::vector<std::string> remaining_keys();

private:
    float pixel_size(const TextStyle& style) const;
    ImFont* font(const TextStyle& style) const { return surface_.fonts.faces[static_cast<std::size_t>(style.face)]; }
    std::optional<TextStyle> shrunk(std::string_view words, TextStyle style, float room, float smallest) const;
    void apply_style() const;
    // Adds it to the drawing, in pixels.
    void keep(Shape shape);
    Touch sense(Rect rect, std::string_view id, std::optional<u64> index);
    void log_control(Rect rect, std::string_view id, std::optional<u64> index);
    void read_keystrokes();
    // Whether it has the keyboard.
    bool add_tab_stop(u32 stop, std::string_view id);
    void move_focus(int by);
    bool steer_menu(const std::vector<MenuItem>& items);

    Surface& surface_;
    float scale_;
    std::vector<DrawnText>* log_ = nullptr;
    std::vector<Rect>* text_places_ = nullptr;
    std::vector<std::string> keystrokes_;
    std::vector<u32> tab_stops_;
    bool keyboard_held_ = false;
    bool covered_ = false;  // By an overlay.
};

}  // namespace warpchalk::gui
