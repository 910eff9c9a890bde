// The parts of Canvas that lean on ImGui's windows and widgets.
#include <imgui.h>
#include <imgui_stdlib.h>

#include "gui/draw/canvas.hpp"
#include "gui/draw/imgui_units.hpp"

namespace warpchalk::gui {
namespace {

constexpr ImGuiWindowFlags bare_window = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                         ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoScrollWithMouse |
                                         ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoNav;

void begin_whole_window(const char* name, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
    ImGui::Begin(name, nullptr, bare_window | flags);
}

ImVec2 extent_of(Rect rect, float scale) {
    const ImVec2 from = top_left(rect, scale);
    const ImVec2 to = bottom_right(rect, scale);
    return {std::max(1.0F, to.x - from.x), std::max(1.0F, to.y - from.y)};
}

// The least scrolling that shows `from` to `to`; its start, if it cannot all be shown.
float scroll_to_show(float scroll, float room, float from, float to) {
    return std::max(0.0F, std::min(from, std::max(scroll, to - room)));
}

}  // namespace

Canvas::Canvas(const Theme& colours, const Fonts& fonts, float scale, std::vector<DrawnText>* log)
    : theme(colours), fonts_(fonts), scale_(scale), log_(log) {
    apply_style();
    ImGui::PushFont(font(theme.body()), pixel_size(theme.body()));
    begin_whole_window("window", ImGuiWindowFlags_NoBringToFrontOnFocus);
    fill(bounds(), theme.window);
}

Canvas::~Canvas() {
    ImGui::End();
    ImGui::PopFont();
}

void Canvas::apply_style() const {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {0, 0};
    style.WindowBorderSize = 0;
    style.WindowRounding = 0;
    style.PopupRounding = style.FrameRounding = style.ScrollbarRounding = 6 * scale_;
    style.ScrollbarSize = std::round(10 * scale_);
    style.ItemSpacing = {8 * scale_, 10 * scale_};
    style.CircleTessellationMaxError = 0.1F;
    const auto set = [&style](ImGuiCol which, Colour colour) { style.Colors[which] = ImColor(packed(colour)); };
    set(ImGuiCol_Text, theme.text);
    set(ImGuiCol_TextDisabled, theme.muted);
    set(ImGuiCol_InputTextCursor, theme.text);
    set(ImGuiCol_PopupBg, theme.raised);
    set(ImGuiCol_Border, theme.rule);
    set(ImGuiCol_FrameBg, theme.window);
    set(ImGuiCol_HeaderHovered, theme.rule);
    set(ImGuiCol_HeaderActive, theme.rule);
    set(ImGuiCol_ScrollbarBg, theme.panel.faded(0));
    set(ImGuiCol_ScrollbarGrab, theme.rule);
    set(ImGuiCol_ScrollbarGrabHovered, theme.muted);
    set(ImGuiCol_ScrollbarGrabActive, theme.muted);
}

Rect Canvas::bounds() const {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    return {0, 0, size.x / scale_, size.y / scale_};
}

Touch Canvas::touch(Rect rect, std::string_view id, u64 index) {
    ImGui::SetCursorScreenPos(top_left(rect, scale_));
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushID(static_cast<int>(index));
    const bool clicked = ImGui::InvisibleButton("", extent_of(rect, scale_));
    ImGui::PopID();
    ImGui::PopID();
    const bool hovered = ImGui::IsItemHovered();
    if (hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    return {hovered, ImGui::IsItemActive(), clicked};
}

bool Canvas::hovering(Rect rect) const {
    return ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(top_left(rect, scale_), bottom_right(rect, scale_));
}

Point Canvas::pointer() const {
    const ImVec2 at = ImGui::GetMousePos();
    return {at.x / scale_, at.y / scale_};
}

void Canvas::tooltip(std::string_view words) {
    if (words.empty()) return;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, pixels({10, 7}, scale_));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 6 * scale_);
    if (ImGui::BeginTooltip()) {
        ImGui::PushTextWrapPos(560 * scale_);
        ImGui::TextUnformatted(words.data(), words.data() + words.size());
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }
    ImGui::PopStyleVar(2);
}

std::optional<std::size_t> Canvas::menu(Rect anchor, std::string_view id, bool open,
                                        const std::vector<MenuItem>& items) {
    const std::string name(id);
    if (open) ImGui::OpenPopup(name.c_str());
    if (!ImGui::IsPopupOpen(name.c_str())) return std::nullopt;

    float wide = anchor.w;
    for (const MenuItem& item : items) wide = std::max(wide, width(item.label, theme.body()) + 64);
    const bool upwards = anchor.y > bounds().h / 2;
    const Point corner{std::min(anchor.x, bounds().w - wide - 8), upwards ? anchor.y - 4 : anchor.bottom() + 4};
    ImGui::SetNextWindowPos(whole_pixels(corner, scale_), ImGuiCond_Always, {0, upwards ? 1.0F : 0.0F});
    ImGui::SetNextWindowSizeConstraints(pixels({wide, 0}, scale_), pixels({wide, bounds().h - 120}, scale_));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, pixels({10, 10}, scale_));
    std::optional<std::size_t> picked;
    if (ImGui::BeginPopup(name.c_str())) {
        for (std::size_t i = 0; i < items.size(); ++i) {
            const ImVec2 at = ImGui::GetCursorScreenPos();
            const Rect row{at.x / scale_, at.y / scale_, wide - 20, ImGui::GetFontSize() / scale_};
            ImGui::PushID(static_cast<int>(i));
            // The label is drawn apart, since ImGui would read "##" in it as markup.
            if (ImGui::Selectable("", false, items[i].heading ? ImGuiSelectableFlags_Disabled : 0)) picked = i;
            ImGui::PopID();
            if (items[i].ticked) disc({row.x + 9, row.centre().y}, 4, theme.accent);
            text({row.x + (items[i].heading ? 4.0F : 24.0F), row.centre().y}, items[i].label,
                 items[i].heading ? theme.heading() : theme.body());
        }
        if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    ImGui::PopStyleVar();
    return picked;
}

bool Canvas::text_field(Rect rect, std::string_view id, std::string& value) {
    const float size = pixel_size(theme.figures());
    ImGui::SetCursorScreenPos(top_left(rect, scale_));
    ImGui::PushFont(font(theme.figures()), size);
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {8 * scale_, (extent_of(rect, scale_).y - size) / 2});
    ImGui::SetNextItemWidth(extent_of(rect, scale_).x);
    const bool entered = ImGui::InputText("##field", &value, ImGuiInputTextFlags_EnterReturnsTrue);
    outline(rect, ImGui::IsItemActive() ? theme.accent : theme.rule, 6);
    ImGui::PopStyleVar();
    ImGui::PopID();
    ImGui::PopFont();
    return entered;
}

void Canvas::scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                       const std::function<void(Rect)>& draw) {
    const bool wide = content.x > rect.w;
    const bool tall = content.y > rect.h + 0.5F;
    ImGui::SetCursorScreenPos(top_left(rect, scale_));
    ImGui::SetNextWindowContentSize({wide ? content.x * scale_ : 1, tall ? content.y * scale_ : 1});
    ImGui::BeginChild(std::string(id).c_str(), extent_of(rect, scale_), ImGuiChildFlags_None,
                      ImGuiWindowFlags_NoNav | (wide ? ImGuiWindowFlags_HorizontalScrollbar : 0));
    const Point scroll{ImGui::GetScrollX() / scale_, ImGui::GetScrollY() / scale_};
    const float bar = ImGui::GetStyle().ScrollbarSize / scale_;
    const Point room{rect.w - (tall ? bar : 0), rect.h - (wide ? bar : 0)};
    if (reveal) {
        ImGui::SetScrollX(scale_ * scroll_to_show(0, room.x, reveal->x, reveal->right()));
        ImGui::SetScrollY(scale_ * scroll_to_show(scroll.y, room.y, reveal->y, reveal->bottom()));
    }
    draw({rect.x - scroll.x, rect.y - scroll.y, std::max(content.x, room.x), std::max(content.y, room.y)});
    ImGui::EndChild();
}

void Canvas::overlay(const std::function<void()>& draw) {
    ImGui::SetNextWindowFocus();
    begin_whole_window("overlay", 0);
    fill(bounds(), theme.window.faded(0.75F));
    draw();
    ImGui::End();
}

}  // namespace warpchalk::gui
