// A canvas that leaves a Drawing for the page to paint. Its menus, text fields and tooltips are the page's elements.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

// What the user has done, besides Input.
struct PageInput {
    Input input;
    float density = 1;  // Pixels to one of the page's.
    bool right_click = false;
    bool by_touch = false;
    Point moved;     // The pointer, since the last frame.
    Point scrolled;  // By the wheel, in pixels.
    u32 field = 0;   // The one that was clicked or typed in.
    std::optional<std::string> field_text;
    std::optional<int> menu_choice;  // Negative if the menu was dismissed.
    std::string pasted;
};

// Places are in pixels.
struct PageElements {
    struct Field {
        u32 number = 0;
        std::string label;
        std::string text;
        Rect rect;
        float em = 0;
        bool active = false;
    };

    struct Passage {
        std::vector<Shape> lines;
    };

    std::vector<Field> fields;
    std::vector<Passage> passages;
    std::vector<Rect> zooming;
    bool at_last_control = false;
    std::vector<MenuItem> menu;  // Empty unless one is open.
    Rect menu_anchor;
    std::string tooltip;
    std::string cursor = "default";
    std::optional<std::string> copied;
    std::optional<std::string> opened;  // A link's address.
};

class WebCanvas final : public Canvas {
public:
    // The surface has a drawing. `elements` are complete once the canvas is gone.
    WebCanvas(const Theme& colours, Surface& surface, const PageInput& given, float scale, PageElements& elements);
    ~WebCanvas() override;

    // In pixels: what scrolling and clipping leave of it.
    Rect part_in_sight(Rect rect) const;

private:
    struct Kept {
        u32 pressed = 0;  // The control on which the button went down.
        Point pressed_at;
        Point nudge;  // From a finger to the control that it just missed.
        std::vector<Rect> controls;
        int taps = 0;
        bool dragged = false;
        u32 swiped = 0;  // The area that a finger is scrolling.
        u32 flung = 0;   // Or was, and that is still moving.
        Point speed;     // Of that, in pixels a second.
        u32 menu = 0;
        bool covered = false;
        bool typing = false;
        std::map<u32, Point> scrolls;
    };

    static Input as_meant(const PageInput& given, Surface& surface);

    void clipped(Rect rect, const std::function<void()>& draw) override;
    void passage(const std::function<void()>& draw) override;
    bool hovering(Rect rect) const override;
    bool hovering_text(Rect rect) override;
    void tooltip(std::string_view words) override { elements_.tooltip = words; }
    std::optional<std::size_t> menu(Rect anchor, std::string_view id, bool open,
                                    const std::vector<MenuItem>& items) override;
    bool menu_open() const override { return kept_.menu != 0; }
    bool text_field(Rect rect, std::string_view id, std::string& value, bool replaced) override;
    bool field_active() const override;
    std::string clipboard() const override { return page_.pasted; }
    void set_clipboard(const std::string& words) override { elements_.copied = words; }
    void scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                   const std::function<void(Rect)>& draw) override;
    void layer(std::optional<Rect> only, const std::function<void()>& draw) override;
    Measure measure(std::string_view words, Face face, float height, float room) const override;
    float ascent(Face face, float height) const override;
    Rect clip() const override { return clip_; }
    void paint(const Shape&) override {}
    Touch sense(Rect rect, std::string_view id, std::optional<u64> index) override;
    u32 number_of(std::string_view id, u64 index) const override;
    void scroll_to_last_control() override { wanted_in_sight_ = last_control_; }
    void leave_field() override { wake_in(0); }
    void open_link(const std::string& address) override { elements_.opened = address; }

    Rect in_pixels(Rect rect) const;
    // How far the wheel, a finger or the keys move an area, in design units.
    Point push_on(Rect rect, u32 area, Point most, bool focused);
    // In pixels.
    Point swipe_on(Rect rect, u32 area, Point most);
    // Returns the offset that the user has dragged it to.
    float scroll_bar(Rect track, bool upright, float offset, float most);

    const PageInput& page_;
    PageElements& elements_;
    Kept& kept_;
    Rect clip_;
    u32 scope_ = 0;
    Rect last_control_;
    std::optional<Rect> wanted_in_sight_;
    bool reachable_;  // Not beneath an overlay.
    bool has_overlay_ = false;
    bool pointer_taken_ = false;
    bool wheel_taken_ = false;
};

}  // namespace warpchalk::gui
