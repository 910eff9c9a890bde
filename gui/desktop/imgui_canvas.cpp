#include "gui/desktop/imgui_canvas.hpp"

#include <imgui_stdlib.h>

#include <cmath>
#include <thread>
#include <utility>

#include "gui/desktop/picture_textures.hpp"
#include "gui/draw/scrolling.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {
namespace {

constexpr ImGuiWindowFlags bare_window = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                         ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoScrollWithMouse |
                                         ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoNav;

struct NamedKey {
    ImGuiKey key;
    std::string_view name;
};

constexpr auto named_keys = std::to_array<NamedKey>({
    {ImGuiKey_LeftArrow, "Left"},
    {ImGuiKey_RightArrow, "Right"},
    {ImGuiKey_UpArrow, "Up"},
    {ImGuiKey_DownArrow, "Down"},
    {ImGuiKey_PageUp, "PageUp"},
    {ImGuiKey_PageDown, "PageDown"},
    {ImGuiKey_Home, "Home"},
    {ImGuiKey_End, "End"},
    {ImGuiKey_Enter, "Enter"},
    {ImGuiKey_KeypadEnter, "Enter"},
    {ImGuiKey_Escape, "Esc"},
    {ImGuiKey_Tab, "Tab"},
    {ImGuiKey_Backspace, "Backspace"},
    {ImGuiKey_Delete, "Delete"},
    {ImGuiKey_F5, "F5"},
});

// With Ctrl these type nothing, so they are known by their keys.
constexpr auto signs_with_ctrl = std::to_array<NamedKey>({
    {ImGuiKey_Equal, "+"},
    {ImGuiKey_KeypadAdd, "+"},
    {ImGuiKey_Minus, "-"},
    {ImGuiKey_KeypadSubtract, "-"},
    {ImGuiKey_Slash, "/"},
    {ImGuiKey_KeypadDivide, "/"},
    {ImGuiKey_0, "0"},
});

// Letters and signs are known by what they type, so that they work on any keyboard layout.
void read_keyboard(const ImGuiIO& io, Input& input) {
    const std::string held =
        std::string(io.KeyCtrl ? "Ctrl+" : "") + (io.KeyAlt ? "Alt+" : "") + (io.KeyShift ? "Shift+" : "");
    for (const auto& [key, name] : named_keys)
        if (ImGui::IsKeyPressed(key)) input.keys.push_back(held + std::string(name));
    if (io.KeyCtrl && !io.KeyAlt) {
        for (const auto& [key, name] : signs_with_ctrl)
            if (ImGui::IsKeyPressed(key)) input.keys.push_back("Ctrl+" + std::string(name));
        for (char letter = 'A'; letter <= 'Z'; ++letter)
            if (ImGui::IsKeyPressed(static_cast<ImGuiKey>(ImGuiKey_A + letter - 'A')))
                input.keys.push_back(held + letter);
    }
    for (const ImWchar typed : io.InputQueueCharacters) {
        if (typed < ' ' || typed == 0x7f) continue;
        std::array<char, 5> utf8{};
        ImTextCharToUtf8(utf8.data(), typed);
        input.typed += utf8.data();
        if (typed <= '~') input.keys.emplace_back(typed == ' ' ? "Space" : utf8.data());
    }
    for (auto key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; key = static_cast<ImGuiKey>(key + 1))
        input.repeating |= !ImGui::IsLRModKey(key) && ImGui::IsKeyDown(key) && !ImGui::IsKeyPressed(key, false);
}

Input read_input() {
    const ImGuiIO& io = ImGui::GetIO();
    Input input{
        .size = {io.DisplaySize.x, io.DisplaySize.y},
        .now = ImGui::GetTime(),
        .elapsed = io.DeltaTime,
        .shift = io.KeyShift,
        .typing = io.WantTextInput,
        .pointer = {io.MousePos.x, io.MousePos.y},
        .wheel = io.MouseWheel,
        .clicks = ImGui::GetMouseClickedCount(ImGuiMouseButton_Left),
        .button_down = ImGui::IsMouseDown(ImGuiMouseButton_Left),
        .dragging = ImGui::IsMouseDragging(ImGuiMouseButton_Left),
        .pointer_used = io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0 || ImGui::IsAnyMouseDown()};
    read_keyboard(io, input);
    return input;
}

ImU32 packed(Colour colour) {
    return IM_COL32(colour.red, colour.green, colour.blue, colour.alpha);
}

// The context has loaded them in this order.
ImFont* font(Face face) {
    return ImGui::GetIO().Fonts->Fonts[static_cast<int>(face)];
}

}  // namespace

ImGuiCanvas::ImGuiCanvas(const Theme& colours, Surface& surface, const Look& look)
    : Canvas(colours, surface, read_input(),
             scale_for(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y, look)) {
    apply_style();
    ImGui::PushFont(font(theme.body().face), pixel_size(theme.body()));
    begin_window("window", bounds(), ImGuiWindowFlags_NoBringToFrontOnFocus);
    fill(bounds(), theme.window);
}

ImGuiCanvas::~ImGuiCanvas() {
    if (surface_.pointer_hidden) ImGui::SetMouseCursor(ImGuiMouseCursor_None);
    // With this, ImGui keeps letters and other keys in frames of their own, and so in their order.
    if (keyboard_held_) ImGui::GetCurrentContext()->PlatformImeData.WantTextInput = true;
    ImGui::End();
    ImGui::PopFont();
}

ImVec2 ImGuiCanvas::extent_of(Rect rect) const {
    return {std::max(1.0F, bottom_right(rect).x - top_left(rect).x),
            std::max(1.0F, bottom_right(rect).y - top_left(rect).y)};
}

void ImGuiCanvas::begin_window(const char* name, Rect rect, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(top_left(rect));
    ImGui::SetNextWindowSize(extent_of(rect));
    ImGui::Begin(name, nullptr, bare_window | flags);
}

// An overlay appears in front, and the window beneath never comes forward.
void ImGuiCanvas::layer(std::optional<Rect> only, const std::function<void()>& draw) {
    begin_window(only ? "banner" : "overlay", only.value_or(bounds()), only ? ImGuiWindowFlags_NoFocusOnAppearing : 0);
    if (only) ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
    draw();
    ImGui::End();
}

void ImGuiCanvas::paint(const Shape& shape) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 from = vec(shape.points[0]);
    const ImVec2 second = vec(shape.points[1]);
    const ImVec2 to = vec(shape.points[2]);
    const ImU32 colour = packed(shape.colour);
    switch (shape.kind) {
        case Shape::Kind::box:
            if (shape.thickness == 0) return list.AddRectFilled(from, to, colour, shape.size);
            return list.AddRect(from, to, colour, shape.size, 0, shape.thickness);
        case Shape::Kind::line:
            return list.AddLine(from, to, colour, shape.thickness);
        case Shape::Kind::curve:
            return list.AddBezierCubic(from, second, {to.x, second.y}, to, colour, shape.thickness, 32);
        case Shape::Kind::disc:
            return list.AddCircleFilled(from, shape.size, colour);
        case Shape::Kind::triangle:
            return list.AddTriangleFilled(from, second, to, colour);
        case Shape::Kind::picture:
            if (!kept<PictureTextures>().paint(list, *shape.picture, from, to)) {
                list.AddRect(from, to, packed(theme.bad));
                list.AddText({from.x + 4, from.y + 4}, packed(theme.bad), "A damaged PNG");
            }
            return;
        case Shape::Kind::link:
            return;
        case Shape::Kind::text:
            const float height = std::round(shape.size * line_height_in_ems[static_cast<std::size_t>(shape.face)]);
            return list.AddText(font(shape.face), height, {from.x, std::round(from.y - ascent(shape.face, height))},
                                colour, shape.text.data(), shape.text.data() + shape.text.size());
    }
}

Canvas::Measure ImGuiCanvas::measure(std::string_view words, Face face, float height, float room) const {
    const char* rest = nullptr;
    const ImVec2 size = font(face)->CalcTextSizeA(height, room, 0, words.data(), words.data() + words.size(), &rest);
    return {size.x, static_cast<std::size_t>(rest - words.data())};
}

float ImGuiCanvas::ascent(Face face, float height) const {
    return font(face)->GetFontBaked(height)->Ascent;
}

Rect ImGuiCanvas::clip() const {
    const ImVec2 low = ImGui::GetWindowDrawList()->GetClipRectMin();
    const ImVec2 high = ImGui::GetWindowDrawList()->GetClipRectMax();
    return {low.x, low.y, high.x - low.x, high.y - low.y};
}

void ImGuiCanvas::clipped(Rect rect, const std::function<void()>& draw) {
    ImGui::PushClipRect(top_left(rect), bottom_right(rect), true);
    draw();
    ImGui::PopClipRect();
}

u32 ImGuiCanvas::number_of(std::string_view id, u64 index) const {
    return ImHashData(&index, sizeof index, ImGui::GetID(id.data(), id.data() + id.size()));
}

bool ImGuiCanvas::hovering_text(Rect rect) {
    if (!hovering(rect) || ImGui::IsAnyItemHovered()) return false;
    ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    return true;
}

// xdg-open may not return until the browser is closed.
void ImGuiCanvas::open_link(const std::string& address) {
    std::thread([open = ImGui::GetPlatformIO().Platform_OpenInShellFn, address] {
        open(nullptr, address.c_str());
    }).detach();
}

std::string ImGuiCanvas::clipboard() const {
    const char* words = ImGui::GetClipboardText();
    return words != nullptr ? words : "";
}

void ImGuiCanvas::apply_style() const {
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

void ImGuiCanvas::log_control(Rect rect, std::string_view id, std::optional<u64> index) {
    if (!surface_.log || !ImGui::IsRectVisible(top_left(rect), bottom_right(rect))) return;
    surface_.log->controls.push_back({std::string(id) + (index ? " " + std::to_string(*index) : ""), rect});
}

Touch ImGuiCanvas::sense(Rect rect, std::string_view id, std::optional<u64> index) {
    ImGui::SetCursorScreenPos(top_left(rect));
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushID(static_cast<int>(index.value_or(0)));
    const bool clicked = ImGui::InvisibleButton("", extent_of(rect));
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

bool ImGuiCanvas::hovering(Rect rect) const {
    return !surface_.pointer_hidden && ImGui::IsWindowHovered() &&
           ImGui::IsMouseHoveringRect(top_left(rect), bottom_right(rect));
}

void ImGuiCanvas::tooltip(std::string_view words) {
    if (words.empty()) return;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, vec(pixels({10, 7})));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 6 * scale_);
    if (ImGui::BeginTooltip()) {
        ImGui::PushTextWrapPos(560 * scale_);
        ImGui::TextUnformatted(words.data(), words.data() + words.size());
        ImGui::PopTextWrapPos();
        ImGui::EndTooltip();
    }
    ImGui::PopStyleVar(2);
}

std::optional<std::size_t> ImGuiCanvas::menu(Rect anchor, std::string_view id, bool open,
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
    ImGui::SetNextWindowPos(vec(whole_pixels(corner)), ImGuiCond_Always, {0, upwards ? 1.0F : 0.0F});
    ImGui::SetNextWindowSizeConstraints(vec(pixels({wide, 0})), vec(pixels({wide, bounds().h - 120})));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, vec(pixels({10, 10})));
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

bool ImGuiCanvas::text_field(Rect rect, std::string_view id, std::string& value, bool replaced) {
    const float size = pixel_size(theme.figures());
    ImGui::SetCursorScreenPos(top_left(rect));
    log_control(rect, id, std::nullopt);
    const u32 stop = number_of(id, 0);
    if (add_tab_stop(stop, id) && std::exchange(surface_.focus_arriving, false)) ImGui::SetKeyboardFocusHere();
    ImGui::PushFont(font(theme.figures().face), size);
    ImGui::PushID(id.data(), id.data() + id.size());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {8 * scale_, (extent_of(rect).y - size) / 2});
    ImGui::SetNextItemWidth(extent_of(rect).x);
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

void ImGuiCanvas::scrolling(Rect rect, std::string_view id, Point content, std::optional<Rect> reveal,
                            const std::function<void(Rect)>& draw) {
    const bool wide = content.x > rect.w;
    const bool tall = content.y > rect.h + 0.5F;
    const bool focused = (wide || tall) && add_tab_stop(number_of(id, 0), id);
    if (focused) outline(rect.inset(-1), theme.chosen, 7, 2);
    ImGui::SetCursorScreenPos(top_left(rect));
    ImGui::SetNextWindowContentSize({wide ? content.x * scale_ : 1, tall ? content.y * scale_ : 1});
    ImGui::BeginChild(std::string(id).c_str(), extent_of(rect), ImGuiChildFlags_None,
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

}  // namespace warpchalk::gui
