// The operating system's window, with ImGui's back ends attached.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gui/desktop/offscreen.hpp"

struct GLFWwindow;

namespace warpchalk::gui {

class Glfw {
public:
    Glfw();
    ~Glfw();
    Glfw(const Glfw&) = delete;
    Glfw& operator=(const Glfw&) = delete;

    bool ready() const { return ready_; }
    // From any thread: ends a wait for events.
    static void wake();

private:
    bool ready_;
};

class GlfwWindow {
public:
    // Throws InputError if there is no OpenGL.
    explicit GlfwWindow(GuiContext& context);
    ~GlfwWindow();
    GlfwWindow(const GlfwWindow&) = delete;
    GlfwWindow& operator=(const GlfwWindow&) = delete;

    bool should_close() const;
    // Returns whether the user or the system has done anything to the window.
    bool wait_for_events(double seconds);
    std::vector<std::string> take_dropped_files();
    // A frame that is the same as the last is not painted again.
    void draw_frame(const std::function<void()>& build);
    void set_title(const std::string& title);
    void set_full_screen(bool full);
    void hide();

private:
    template <auto handler, typename... Arguments>
    static void pass_on(GLFWwindow* window, Arguments... arguments);
    void listen();

    GuiContext& context_;
    GLFWwindow* window_;
    bool touched_ = false;
    std::size_t painted_ = 0;  // A hash of what is on the screen.
    std::vector<std::string> dropped_;
    std::array<int, 4> windowed_{};  // Its place and size before it filled the screen.
};

}  // namespace warpchalk::gui
