// A canvas that Dear ImGui paints, with its menus, text fields and scrolling.
#pragma once

#include <imgui.h>
#include <imgui_internal.h>

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct Look;

class ImGuiCanvas final : public Canvas {
public:
    // Within an ImGui frame.
    ImGuiCanvas(const Theme& colours, Surface& surface, const Look& look);
    ~ImGuiCanvas() override;

private:
    void clipped(Rect rect, const std::function<void()>& draw) override;
    bool hovering(Rect rect) const override;
    bool hovering_text(Rect rect) override;
    void tooltip(std::string_view words) override;
    std::optional<std::size_t> menu(Rect anchor, std::string_view id, bool open,
                                    const std::vector<MenuItem>& items) override;
    bool menu_open() const override { return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup); }
    bool text_field(Rect rect, std::string_view id, std::string& value, bool replaced) override;
    bool field_active() const override { return ImGui::GetInputTextState(ImGui::GetActiveID()) != nullptr; }
    std::string clipboard() const override;
    void set_clipboard(const std::string& words) override { ImGui::SetClipboardText(words.c_str()); }
    void scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                   const std::function<void(Rect)>& draw) override;
    void layer(std::optional<Rect> only, const std::function<void()>& draw) override;
    Measure measure(std::string_view words, Face face, float height, float room) const override;
    float ascent(Face face, float height) const override;
    Rect clip() const override;
    void paint(const Shape& shape) override;
    Touch sense(Rect rect, std::string_view id, std::optional<u64> index) override;
    u32 number_of(std::string_view id, u64 index) const override;
    void scroll_to_last_control() override { ImGui::ScrollToItem(); }
    void leave_field() override { ImGui::ClearActiveID(); }
    void open_link(const std::string& address) override;

    static ImVec2 vec(Point point) { return {point.x, point.y}; }
    ImVec2 top_left(Rect rect) const { return vec(whole_pixels({rect.x, rect.y})); }
    ImVec2 bottom_right(Rect rect) const { return vec(whole_pixels({rect.right(), rect.bottom()})); }
    ImVec2 extent_of(Rect rect) const;
    void begin_window(const char* name, Rect rect, ImGuiWindowFlags flags);
    void apply_style() const;
    void log_control(Rect rect, std::string_view id, std::optional<u64> index);
};

}  // namespace warpchalk::gui
