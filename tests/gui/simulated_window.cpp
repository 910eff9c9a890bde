#include <imgui.h>
#include <imgui_internal.h>

#include <cctype>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <thread>
#include <utility>

#include "gui/desktop/workbench.hpp"
#include "tests/gui/driver.hpp"
#include "tests/support/environment.hpp"

namespace warpchalk::testing {
namespace {

// No test of this program may touch the user's own files. One may still name other folders.
struct OwnUserFolders {
    TemporaryFolder folder;
    TemporaryVariable settings{"XDG_CONFIG_HOME", folder.path() + "/config"};
    TemporaryVariable data{"XDG_DATA_HOME", folder.path() + "/data"};
} const own_user_folders;

ImGuiKey imgui_key(const std::string& name) {
    static const std::map<std::string, std::string> spellings{
        {"Left", "LeftArrow"}, {"Right", "RightArrow"}, {"Up", "UpArrow"}, {"Down", "DownArrow"},
        {"Esc", "Escape"},     {"+", "Equal"},          {"-", "Minus"}};
    const std::string& wanted = spellings.contains(name) ? spellings.at(name) : name;
    for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; ++key)
        if (wanted == ImGui::GetKeyName(static_cast<ImGuiKey>(key))) return static_cast<ImGuiKey>(key);
    throw std::invalid_argument("There is no key " + name);
}

}  // namespace

SimulatedWindow::SimulatedWindow(const gui::Target& target, const gui::Place& place, gui::PictureSize size,
                                 const gui::Command& first)
    : context_(size), workbench_(std::make_unique<gui::DesktopWorkbench>(target, place, first, [] {})) {
    context_.surface.live = true;
    context_.surface.log.emplace();
    settle();
}

void SimulatedWindow::draw_frame() {
    const auto now = gui::Worker::Clock::now();
    if (now - last_watch_ > std::chrono::milliseconds(100)) {
        last_watch_ = now;
        workbench_->watch();
    }
    const gui::GuiContext::Turn turn(context_);
    // On a busy computer, a key must not be held for so long that it repeats.
    const float seconds = std::chrono::duration<float>(now - std::exchange(last_frame_, now)).count();
    ImGui::GetIO().DeltaTime = std::clamp(seconds, 1.0F / 60, 0.05F);
    ImGui::NewFrame();
    workbench_->draw_frame(context_.surface);
    ImGui::Render();
    gui::accept_textures(*ImGui::GetDrawData());
}

void SimulatedWindow::feed(const std::function<void()>& input) {
    const gui::GuiContext::Turn turn(context_);
    input();
    while (!ImGui::GetCurrentContext()->InputEventsQueue.empty()) draw_frame();
}

std::string SimulatedWindow::look() {
    if (!workbench_->settled()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    draw_frame();
    if (workbench_->settled()) draw_frame();
    const gui::GuiContext::Turn turn(context_);
    return workbench_->frame_report(log());
}

void SimulatedWindow::send_keys(const std::vector<std::string>& keys) {
    for (std::string name : keys) {
        if (name.size() == 1 || name == "Space") {
            send_text(name.size() == 1 ? name : " ");
            continue;
        }
        std::vector<ImGuiKey> chord;
        for (const auto& [prefix, key] : {std::pair<std::string, ImGuiKey>{"Ctrl+", ImGuiMod_Ctrl},
                                          {"Alt+", ImGuiMod_Alt},
                                          {"Shift+", ImGuiMod_Shift}}) {
            if (!name.starts_with(prefix)) continue;
            chord.push_back(key);
            name.erase(0, prefix.size());
        }
        for (const bool down : {true, false}) {
            feed([&] {
                for (const ImGuiKey key : chord) ImGui::GetIO().AddKeyEvent(key, down);
                ImGui::GetIO().AddKeyEvent(imgui_key(name), down);
            });
        }
    }
}

void SimulatedWindow::send_text(const std::string& text) {
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        feed([&] { ImGui::GetIO().AddInputCharactersUTF8(text.substr(start, end - start).c_str()); });
        if (end < text.size()) send_keys({"Enter"});
        start = end + 1;
    }
}

void SimulatedWindow::send_pointer(gui::Point pixel, bool click) {
    feed([&] { ImGui::GetIO().AddMousePosEvent(pixel.x, pixel.y); });
    if (!click) return;
    for (const bool down : {true, false}) feed([&] { ImGui::GetIO().AddMouseButtonEvent(0, down); });
}

void SimulatedWindow::submit(gui::Command command) {
    workbench_->submit(std::move(command));
    settle();
}

void SimulatedWindow::drag(gui::Point from, gui::Point to) {
    send_pointer(from, false);
    feed([] { ImGui::GetIO().AddMouseButtonEvent(0, true); });
    send_pointer(to, false);
    draw_frame();
    feed([] { ImGui::GetIO().AddMouseButtonEvent(0, false); });
    settle();
}

void SimulatedWindow::turn_wheel(gui::Point pixel, float notches) {
    send_pointer(pixel, false);
    feed([&] { ImGui::GetIO().AddMouseWheelEvent(0, notches); });
    settle();
}

}  // namespace warpchalk::testing
