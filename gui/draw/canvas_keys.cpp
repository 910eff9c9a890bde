// The keyboard: keystrokes by name, and which control has it.
#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <utility>

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {
namespace {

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
    {ImGuiKey_0, "0"},
});

bool works_while_typing(std::string_view key) {
    return key == "Ctrl+Q" || key == "Ctrl+O" || key == "Ctrl++" || key == "Ctrl+-" || key == "Ctrl+0" || key == "F5";
}

}  // namespace

// Letters and signs are known by what they type, so that they work on any keyboard layout.
void Canvas::read_keystrokes() {
    const ImGuiIO& io = ImGui::GetIO();
    keystrokes_.clear();
    const std::string held =
        std::string(io.KeyCtrl ? "Ctrl+" : "") + (io.KeyAlt ? "Alt+" : "") + (io.KeyShift ? "Shift+" : "");
    for (const auto& [key, name] : named_keys)
        if (ImGui::IsKeyPressed(key)) keystrokes_.push_back(held + std::string(name));
    if (io.KeyCtrl && !io.KeyAlt) {
        for (const auto& [key, name] : signs_with_ctrl)
            if (ImGui::IsKeyPressed(key)) keystrokes_.push_back("Ctrl+" + std::string(name));
        for (char letter = 'A'; letter <= 'Z'; ++letter)
            if (ImGui::IsKeyPressed(static_cast<ImGuiKey>(ImGuiKey_A + letter - 'A')))
                keystrokes_.push_back(held + letter);
    }
    for (const ImWchar typed : io.InputQueueCharacters) {
        if (typed == ' ') keystrokes_.emplace_back("Space");
        if (typed > ' ' && typed <= '~') keystrokes_.emplace_back(1, static_cast<char>(typed));
    }
}

bool Canvas::take_key(std::string_view name) {
    const auto found = std::ranges::find(keystrokes_, name);
    if (found == keystrokes_.end()) return false;
    keystrokes_.erase(found);
    return true;
}

bool Canvas::typing() const {
    return ImGui::GetIO().WantTextInput;
}

void Canvas::focus(std::string_view id) {
    surface_.wanted_focus = id;
    if (id.empty()) surface_.focus = 0;
}

bool Canvas::add_tab_stop(u32 stop, std::string_view id) {
    tab_stops_.push_back(stop);
    if (!id.empty() && id == surface_.wanted_focus) {
        surface_.wanted_focus.clear();
        if (std::exchange(surface_.focus, stop) != stop) surface_.focus_arriving = true;
    }
    return surface_.focus == stop;
}

void Canvas::move_focus(int by) {
    const auto count = std::ssize(tab_stops_);
    if (count == 0) return;
    const auto at = std::ranges::find(tab_stops_, surface_.focus) - tab_stops_.begin();
    const auto next = at == count ? (by > 0 ? 0 : count - 1) : (at + by + count) % count;
    surface_.focus = tab_stops_[static_cast<std::size_t>(next)];
    surface_.focus_arriving = true;
    ImGui::ClearActiveID();
}

bool Canvas::steer_menu(const std::vector<MenuItem>& items) {
    const bool down = take_key("Down");
    if (items.empty() || (!down && !take_key("Up"))) return false;
    std::size_t& row = surface_.menu_row;
    if (row >= items.size()) row = down ? items.size() - 1 : 0;
    for (std::size_t tried = 0; tried < items.size(); ++tried) {
        row = (row + (down ? 1 : items.size() - 1)) % items.size();
        if (!items[row].heading) return true;
    }
    row = items.size();
    return false;
}

std::vector<std::string> Canvas::remaining_keys() {
    if (std::ranges::find(tab_stops_, surface_.focus) == tab_stops_.end()) surface_.focus = 0;
    const bool held = keyboard_held_ || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    if (!held) {
        const bool listing = surface_.focus != 0 && !typing();
        if (take_key("Tab") || (listing && take_key("Down"))) move_focus(1);
        if (take_key("Shift+Tab") || (listing && take_key("Up"))) move_focus(-1);
        if (listing && take_key("Esc")) surface_.focus = 0;
    }
    // A field of one line has no use for a clicker's keys.
    const bool turns_pages = !held && !covered_;
    if (held || typing() || covered_) {
        std::erase_if(keystrokes_, [&](const std::string& key) {
            return !works_while_typing(key) && !(turns_pages && key.starts_with("Page"));
        });
    }
    return std::move(keystrokes_);
}

}  // namespace warpchalk::gui
