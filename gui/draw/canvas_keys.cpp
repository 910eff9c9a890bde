// The keyboard: keystrokes by name, and which control has it.
#include <algorithm>
#include <utility>

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {
namespace {

bool works_while_typing(std::string_view key) {
    return key == "Ctrl+Q" || key == "Ctrl+O" || key == "Ctrl++" || key == "Ctrl+-" || key == "Ctrl+0" || key == "F5";
}

}  // namespace

bool Canvas::take_key(std::string_view name) {
    const auto found = std::ranges::find(keystrokes_, name);
    if (found == keystrokes_.end()) return false;
    keystrokes_.erase(found);
    return true;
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

Touch Canvas::control(Rect rect, std::string_view id, std::optional<u64> index) {
    Touch result = sense(rect, id, index);
    if (!add_tab_stop(number_of(id, index.value_or(0)), id)) return result;
    if (std::exchange(surface_.focus_arriving, false)) scroll_to_last_control();
    if (menu_open()) return result;
    outline(rect.inset(-2.5F), theme.chosen, 7, 2);
    if (surface_.log && !surface_.log->controls.empty()) surface_.log->focus = surface_.log->controls.back().id;
    result.focused = true;
    result.clicked = result.clicked || take_key("Enter");
    return result;
}

void Canvas::overlay(const std::function<void()>& draw) {
    covered_ = true;
    keyboard_held_ = false;
    keystrokes_ = input.keys;  // What lies beneath may have taken some.
    tab_stops_.clear();
    if (surface_.log) *surface_.log = {};
    layer(std::nullopt, [&] {
        fill(bounds(), theme.window.faded(0.75F));
        draw();
    });
}

void Canvas::move_focus(int by) {
    const auto count = std::ssize(tab_stops_);
    if (count == 0) return;
    const auto at = std::ranges::find(tab_stops_, surface_.focus) - tab_stops_.begin();
    const auto next = at == count ? (by > 0 ? 0 : count - 1) : (at + by + count) % count;
    surface_.focus = tab_stops_[static_cast<std::size_t>(next)];
    surface_.focus_arriving = true;
    leave_field();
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
    const bool held = keyboard_held_ || menu_open();
    if (!held) {
        const bool listing = surface_.focus != 0 && !input.typing;
        if (take_key("Tab") || (listing && take_key("Down"))) move_focus(1);
        if (take_key("Shift+Tab") || (listing && take_key("Up"))) move_focus(-1);
        if (listing && take_key("Esc")) surface_.focus = 0;
    }
    // A field of one line has no use for a clicker's keys.
    const bool turns_pages = !held && !covered_;
    if (held || input.typing || covered_) {
        std::erase_if(keystrokes_, [&](const std::string& key) {
            return !works_while_typing(key) && !(turns_pages && key.starts_with("Page"));
        });
    }
    return std::move(keystrokes_);
}

}  // namespace warpchalk::gui
