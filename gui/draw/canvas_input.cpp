// The parts of Canvas that lean on ImGui's windows and widgets.
#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <utility>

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

u32 stop_for(std::string_view id, u64 index) {
    return ImHashData(&index, sizeof index, ImGui::GetID(id.data(), id.data() + id.size()));
}

// The least scrolling that shows `from` to `to`; its start, if it cannot all be shown.
float scroll_to_show(float scroll, float room, float from, float to) {
    return std::max(0.0F, std::min(from, std::max(scroll, to - room)));
}

}  // namespace

Canvas::Canvas(const Theme& colours, Surface& surface, float scale) : theme(colours), surface_(surface), scale_(scale) {
    if (surface.log) log_ = &surface.log.emplace().text;
    if (surface.drawing) surface.drawing->clear();
    surface.next_frame.reset();
    read_keystrokes();
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) surface.focus = 0;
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
    set(ImGuiCol_Header, mix(theme.raised, theme.rule, 0.6F));
    set(ImGuiCol_TextSelectedBg, theme.accent.faded(0.35F));
    set(ImGuiCol_NavCursor, theme.chosen.faded(0));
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

double Canvas::now() const {
    return ImGui::GetTime();
}

void Canvas::wake_in(double seconds) {
    surface_.next_frame = std::min(seconds, surface_.next_frame.value_or(seconds));
}

float Canvas::eased(std::string_view id, float target) {
    constexpr float time_constant = 0.07F;
    // The first frame after a rest comes long after the one before it.
    constexpr float longest_frame = 0.05F;
    float& value = surface_.eased.try_emplace(stop_for(id, 0), target).first->second;
    value += (target - value) * (1 - std::exp(-std::min(ImGui::GetIO().DeltaTime, longest_frame) / time_constant));
    if (!surface_.live || !(std::abs(target - value) > 1e-3F + 1e-5F * std::abs(target))) {
        value = target;
    } else {
        wake_in(0);
    }
    return value;
}

void Canvas::log_control(Rect rect, std::string_view id, std::optional<u64> index) {
    if (!surface_.log || !ImGui::IsRectVisible(top_left(rect, scale_), bottom_right(rect, scale_))) return;
    surface_.log->controls.push_back({std::string(id) + (index ? " " + std::to_string(*index) : ""), rect});
}

Touch Canvas::sense(Rect rect, std::string_view id, std::optional<u64> index) {
    ImGui::SetCursorScreenPos(top_left(rect, scale_));
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushID(static_cast<int>(index.value_or(0)));
    const bool clicked = ImGui::InvisibleButton("", extent_of(rect, scale_));
    ImGui::PopID();
    ImGui::PopID();
    const bool hovered = !surface_.pointer_hidden && ImGui::IsItemHovered();
    if (hovered) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    log_control(rect, id, index);
    return {.hovered = hovered,
            .held = ImGui::IsItemActive(),
            .clicked = clicked,
            .right_clicked = hovered && ImGui::IsMouseClicked(ImGuiMouseButton_Right)};
}

Touch Canvas::touch(Rect rect, std::string_view id, u64 index) {
    return sense(rect, id, index);
}

Touch Canvas::control(Rect rect, std::string_view id, std::optional<u64> index) {
    Touch result = sense(rect, id, index);
    if (!add_tab_stop(stop_for(id, index.value_or(0)), id)) return result;
    if (std::exchange(surface_.focus_arriving, false)) ImGui::ScrollToItem();
    if (ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return result;
    outline(rect.inset(-2.5F), theme.chosen, 7, 2);
    if (surface_.log && !surface_.log->controls.empty()) surface_.log->focus = surface_.log->controls.back().id;
    result.focused = true;
    result.clicked = result.clicked || take_key("Enter");
    return result;
}

float Canvas::wheel(Rect rect) const {
    return hovering(rect) ? ImGui::GetIO().MouseWheel : 0;
}

bool Canvas::hovering(Rect rect) const {
    return !surface_.pointer_hidden && ImGui::IsWindowHovered() &&
           ImGui::IsMouseHoveringRect(top_left(rect, scale_), bottom_right(rect, scale_));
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
    if (open) {
        ImGui::OpenPopup(name.c_str());
        const auto ticked = std::ranges::find_if(items, &MenuItem::ticked);
        surface_.menu_row = static_cast<std::size_t>(ticked - items.begin());
    }
    if (!ImGui::IsPopupOpen(name.c_str())) return std::nullopt;

    float wide = anchor.w;
    for (const MenuItem& item : items) wide = std::max(wide, width(item.label, theme.body()) + 64);
    const bool upwards = anchor.y > bounds().h / 2;
    const Point corner{std::min(anchor.x, bounds().w - wide - 8), upwards ? anchor.y - 4 : anchor.bottom() + 4};
    ImGui::SetNextWindowPos(whole_pixels(corner, scale_), ImGuiCond_Always, {0, upwards ? 1.0F : 0.0F});
    ImGui::SetNextWindowSizeConstraints(pixels({wide, 0}, scale_), pixels({wide, bounds().h - 120}, scale_));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, pixels({10, 10}, scale_));
    std::optional<std::size_t> picked;
    if (ImGui::BeginPopup(name.c_str(), ImGuiWindowFlags_NoNav)) {
        const bool steered = steer_menu(items) || ImGui::IsWindowAppearing();
        if (surface_.menu_row < items.size() && take_key("Enter")) picked = surface_.menu_row;
        for (std::size_t i = 0; i < items.size(); ++i) {
            const ImVec2 at = ImGui::GetCursorScreenPos();
            const Rect row{at.x / scale_, at.y / scale_, wide - 20, ImGui::GetFontSize() / scale_};
            ImGui::PushID(static_cast<int>(i));
            // The label is drawn apart, since ImGui would read "##" in it as markup.
            if (ImGui::Selectable("", i == surface_.menu_row, items[i].heading ? ImGuiSelectableFlags_Disabled : 0))
                picked = i;
            ImGui::PopID();
            if (steered && i == surface_.menu_row) ImGui::ScrollToItem();
            log_control(row, "item " + items[i].label, std::nullopt);
            if (items[i].ticked) disc({row.x + 9, row.centre().y}, 4, theme.accent);
            text({row.x + (items[i].heading ? 4.0F : 24.0F), row.centre().y}, items[i].label,
                 items[i].heading ? theme.heading() : theme.body());
        }
        if (picked || take_key("Esc")) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    ImGui::PopStyleVar();
    return picked;
}

bool Canvas::text_field(Rect rect, std::string_view id, std::string& value, bool replaced) {
    const float size = pixel_size(theme.figures());
    ImGui::SetCursorScreenPos(top_left(rect, scale_));
    log_control(rect, id, std::nullopt);
    const u32 stop = stop_for(id, 0);
    if (add_tab_stop(stop, id) && std::exchange(surface_.focus_arriving, false)) ImGui::SetKeyboardFocusHere();
    ImGui::PushFont(font(theme.figures()), size);
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {8 * scale_, (extent_of(rect, scale_).y - size) / 2});
    ImGui::SetNextItemWidth(extent_of(rect, scale_).x);
    if (ImGuiInputTextState* state = replaced ? ImGui::GetInputTextState(ImGui::GetID("##field")) : nullptr)
        state->ReloadUserBufAndMoveToEnd();
    const bool entered = ImGui::InputText("##field", &value, ImGuiInputTextFlags_EnterReturnsTrue);
    if (ImGui::IsItemActive()) surface_.focus = stop;
    if (ImGui::IsItemActive() && surface_.log) surface_.log->focus = id;
    if (ImGui::IsItemDeactivated() && surface_.focus == stop) surface_.focus = 0;
    if (surface_.drawing) {
        // ImGui has painted the field itself, which a drawing would miss.
        fill(rect, theme.window, 6);
        text_in(rect.inset(8, 0), value, theme.figures());
    }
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
    const bool focused = (wide || tall) && add_tab_stop(stop_for(id, 0), id);
    if (focused) outline(rect.inset(-1), theme.chosen, 7, 2);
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
    if (focused) {
        const auto pushed = [&](std::string_view on, std::string_view back) {
            return take_key(on) ? 48.0F : take_key(back) ? -48.0F : 0.0F;
        };
        if (const float by = pushed("Down", "Up"); by != 0) ImGui::SetScrollY(scale_ * (scroll.y + by));
        if (const float by = pushed("Right", "Left"); by != 0) ImGui::SetScrollX(scale_ * (scroll.x + by));
    }
    draw({rect.x - scroll.x, rect.y - scroll.y, std::max(content.x, room.x), std::max(content.y, room.y)});
    ImGui::EndChild();
}

void Canvas::banner(Rect rect, const std::function<void()>& draw) {
    ImGui::SetNextWindowPos(top_left(rect, scale_));
    ImGui::SetNextWindowSize(extent_of(rect, scale_));
    ImGui::Begin("banner", nullptr, bare_window | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
    draw();
    ImGui::End();
}

void Canvas::overlay(const std::function<void()>& draw) {
    // It appears in front, and the window beneath never comes forward.
    begin_whole_window("overlay", 0);
    covered_ = true;
    keyboard_held_ = false;
    read_keystrokes();  // Again, for what lies beneath may have taken some.
    tab_stops_.clear();
    if (surface_.log) *surface_.log = {};
    fill(bounds(), theme.window.faded(0.75F));
    draw();
    ImGui::End();
}

}  // namespace warpchalk::gui
