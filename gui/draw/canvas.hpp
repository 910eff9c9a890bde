// One frame's drawing and pointer input, in design units. It is all that a view knows of Dear ImGui.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gui/draw/geometry.hpp"
#include "gui/draw/theme.hpp"

struct ImFont;

namespace warpchalk::gui {

enum class Align : u8 { left, centre, right };

struct Fonts {
    std::array<ImFont*, 3> faces{};  // By Face.

    // Into the current ImGui context. Throws InputError if the font files cannot be found.
    static Fonts load();
};

struct Touch {
    bool hovered = false;
    bool held = false;
    bool clicked = false;
};

struct MenuItem {
    std::string label;
    bool ticked = false;
    bool heading = false;
};

// Where a piece of text was drawn, so that tests can find clipping and overlap.
struct DrawnText {
    std::string text;
    Rect ink;
    bool shortened = false;
};

class Canvas {
public:
    // Within an ImGui frame. `scale` is pixels to the design unit.
    Canvas(const Theme& colours, const Fonts& fonts, float scale, std::vector<DrawnText>* log = nullptr);
    ~Canvas();
    Canvas(const Canvas&) = delete;
    Canvas& operator=(const Canvas&) = delete;

    const Theme& theme;
    Rect bounds() const;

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

    float width(std::string_view words, const TextStyle& style) const;
    // `at.y` is the middle of the line. Returns the width.
    float text(Point at, std::string_view words, const TextStyle& style, Align align = Align::left);
    // One line, made a little smaller if it must be, and then cut short with an ellipsis and a tooltip.
    float text_in(Rect rect, std::string_view words, const TextStyle& style, Align align = Align::left);
    // Centred, as small as can still be read. Draws nothing and returns false if even that does not fit.
    bool text_if_fits(Rect rect, std::string_view words, const TextStyle& style);
    std::vector<std::string_view> wrap(std::string_view words, const TextStyle& style, float room) const;

    // `id` and `index` together are unique within a scrolling area, or outside all of them.
    Touch touch(Rect rect, std::string_view id, u64 index = 0);
    bool hovering(Rect rect) const;
    Point pointer() const;
    void tooltip(std::string_view words);
    // Drops down from `anchor` once `open` is true, and stays until an item is picked or the user clicks elsewhere.
    std::optional<std::size_t> menu(Rect anchor, std::string_view id, bool open, const std::vector<MenuItem>& items);
    // Returns true when Enter is pressed.
    bool text_field(Rect rect, std::string_view id, std::string& value);
    // Calls `draw` with where the content now lies. `reveal`, in the content's coordinates, is scrolled into sight.
    void scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                   const std::function<void(Rect)>& draw);
    // Calls `draw` on a layer above everything else, which takes all pointer input.
    void overlay(const std::function<void()>& draw);

private:
    float pixel_size(const TextStyle& style) const;
    ImFont* font(const TextStyle& style) const { return fonts_.faces[static_cast<std::size_t>(style.face)]; }
    std::optional<TextStyle> shrunk(std::string_view words, TextStyle style, float room, float smallest) const;
    void apply_style() const;

    const Fonts& fonts_;
    float scale_;
    std::vector<DrawnText>* log_;
};

}  // namespace warpchalk::gui
