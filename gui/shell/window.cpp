// The operating system's window, and the loop that draws in it only when something has changed.
#include <glad/glad.h>
// glad must come first.
#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "gui/model/session/navigation.hpp"
#include "gui/shell/offscreen.hpp"
#include "gui/shell/screen.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

class Glfw {
public:
    Glfw() : ready_(start()) {}
    ~Glfw() { glfwTerminate(); }
    Glfw(const Glfw&) = delete;
    Glfw& operator=(const Glfw&) = delete;

    bool ready() const { return ready_; }

private:
    static bool start() {
        const bool wayland = std::getenv("WAYLAND_DISPLAY") != nullptr;
        // Merely trying Wayland prints an error where there is none.
        glfwInitHint(GLFW_PLATFORM, wayland ? GLFW_ANY_PLATFORM : GLFW_PLATFORM_X11);
        return (wayland || std::getenv("DISPLAY") != nullptr) && glfwInit() == GLFW_TRUE;
    }

    bool ready_;
};

GLFWwindow* create_window() {
    float fit = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        int width = 0;
        int height = 0;
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
        const float full = scale_for(real(width), real(height));
        if (width > 0 && height > 0) fit = std::max(std::min(full, 1.0F), full * 0.8F);
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 0);
    GLFWwindow* window =
        glfwCreateWindow(static_cast<int>(1600 * fit), static_cast<int>(900 * fit), "warpchalk", nullptr, nullptr);
    if (window != nullptr) glfwMakeContextCurrent(window);
    if (window == nullptr || gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) {
        throw InputError(
            "The window needs OpenGL 3, and this display offers none. On Debian or Ubuntu, install libgl1-mesa-dri and "
            "libglx-mesa0. `warpchalk export` draws pictures without it.");
    }
    glfwSetWindowSizeLimits(window, 640, 360, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwSwapInterval(1);
    return window;
}

class BackEnds {
public:
    explicit BackEnds(GLFWwindow* window) {
        ImGui_ImplGlfw_InitForOpenGL(window, true);
        ImGui_ImplOpenGL3_Init("#version 130");
        // A blinking cursor would keep the window awake.
        ImGui::GetIO().ConfigInputTextCursorBlink = false;
    }
    ~BackEnds() {
        ImGui_ImplOpenGL3_Shutdown();
        ImGui_ImplGlfw_Shutdown();
    }
    BackEnds(const BackEnds&) = delete;
    BackEnds& operator=(const BackEnds&) = delete;
};

// In the current folder, and never over another file.
void export_beside(Session& session) {
    session.wants_export = false;
    session.playback = {.speed = session.playback.speed};
    std::string stem = session.name();
    std::ranges::replace(stem, '/', '-');
    std::string path;
    for (int number = 1; path.empty() || access(path.c_str(), F_OK) == 0; ++number)
        path = fmt::format("{}-{}.png", stem, number);
    try {
        write_png(render(session, {}), path);
        session.notice = "Saved " + path + " in the current folder.";
    } catch (const InputError& error) {
        session.notice = error.what();
    }
}

Commands draw_frame(GLFWwindow* window, const Fonts& fonts, Screen& screen, const Session& session) {
    const Theme theme;
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    Commands commands;
    {
        const ImVec2 size = ImGui::GetIO().DisplaySize;
        Canvas canvas(theme, fonts, scale_for(size.x, size.y));
        commands = screen.draw(canvas, session);
    }
    ImGui::Render();
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(window);
    const std::string title = screen.title(session);
    if (title != glfwGetWindowTitle(window)) glfwSetWindowTitle(window, title.c_str());
    return commands;
}

// ImGui hands out a burst of input over several frames.
bool input_is_pending() {
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
}

std::vector<Lesson> lessons_to_offer() {
    try {
        return lessons();
    } catch (const InputError&) {
        return {};  // A target of the user's own opens without them.
    }
}

}  // namespace

bool display_exists() {
    return Glfw().ready();
}

void open_window(const Target& target, const Place& place) {
    Session session = open_checked_session(target, place);
    const Glfw glfw;
    if (!glfw.ready())
        throw InputError("There is no display to open a window on. `warpchalk export` draws pictures without one.");
    GLFWwindow* window = create_window();
    const GuiContext context;
    const BackEnds back_ends(window);
    Screen screen(lessons_to_offer());

    // Hovering, menus and scrolling each take ImGui a frame or two to settle.
    constexpr int frames_to_settle = 4;
    int frames_owed = frames_to_settle;
    double then = glfwGetTime();
    while (glfwWindowShouldClose(window) == GLFW_FALSE && !session.wants_quit) {
        if (frames_owed > 0) {
            --frames_owed;
            glfwPollEvents();
        } else {
            glfwWaitEvents();
            frames_owed = frames_to_settle;
        }
        const double now = glfwGetTime();
        advance(session, now - std::exchange(then, now));
        const Commands commands = draw_frame(window, context.fonts(), screen, session);
        for (const Command& command : commands) apply(session, command);
        if (session.wants_export) export_beside(session);
        if (!commands.empty()) then = glfwGetTime();
        if (!commands.empty() || session.playback.moving() || input_is_pending()) frames_owed = frames_to_settle;
    }
}

}  // namespace warpchalk::gui
