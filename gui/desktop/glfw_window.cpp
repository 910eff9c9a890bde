#include "gui/desktop/glfw_window.hpp"

#include <glad/glad.h>
// glad must come first.
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <cstdlib>
#include <utility>

#include "gui/desktop/window.hpp"
#include "gui/panels/scene.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

// All is drawn in proportion to the window, so a dense screen needs only a window of the right size.
float first_scale() {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    if (monitor == nullptr) return 1;
    int width = 0;
    int height = 0;
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    if (width <= 0 || height <= 0) return 1;
    float density = 1;
    glfwGetMonitorContentScale(monitor, &density, nullptr);
    const float full = scale_for(real(width), real(height));
    // Wayland sizes a window in points, but gives a monitor's size in pixels.
    const float points = glfwGetPlatform() == GLFW_PLATFORM_WAYLAND ? 1 / density : 1;
    return std::max(std::min(full, density), full * 0.8F) * points;
}

// Null if there is no OpenGL.
GLFWwindow* window_with_opengl(float width, float height) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    GLFWwindow* window =
        glfwCreateWindow(static_cast<int>(width), static_cast<int>(height), "warpchalk", nullptr, nullptr);
    if (window == nullptr) return nullptr;
    glfwMakeContextCurrent(window);
    return gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) != 0 ? window : nullptr;
}

GLFWwindow* create_window() {
    const float fit = first_scale();
    // A lecturer's other screen may take the keyboard.
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    GLFWwindow* window = window_with_opengl(1600 * fit, 900 * fit);
    if (window == nullptr) {
        throw InputError(
            "The window needs OpenGL 3, and this display offers none. On Debian or Ubuntu, install libgl1-mesa-dri and "
            "libglx-mesa0. `warpchalk export` draws pictures without it.");
    }
    glfwSetWindowSizeLimits(window, 640, 360, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwSwapInterval(1);
    return window;
}

GLFWmonitor* monitor_at(int x, int y) {
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (GLFWmonitor* monitor : std::span(monitors, static_cast<std::size_t>(count))) {
        int left = 0;
        int top = 0;
        glfwGetMonitorPos(monitor, &left, &top);
        const GLFWvidmode* mode = glfwGetVideoMode(monitor);
        if (mode != nullptr && x >= left && x < left + mode->width && y >= top && y < top + mode->height)
            return monitor;
    }
    return glfwGetPrimaryMonitor();
}

// If Q went down and Ctrl came up within one frame, ImGui would see a plain Q. Letting go of Q first parts the two.
void hear_key(GLFWwindow* window, int key, int code, int action, int modifiers) {
    if (action == GLFW_RELEASE && key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER) {
        std::vector<ImGuiKey> waiting;
        for (const ImGuiInputEvent& event : ImGui::GetCurrentContext()->InputEventsQueue) {
            if (event.Type == ImGuiInputEventType_Key && event.Key.Down && ImGui::IsNamedKey(event.Key.Key) &&
                !ImGui::IsLRModKey(event.Key.Key)) {
                waiting.push_back(event.Key.Key);
            }
        }
        for (const ImGuiKey each : waiting) ImGui::GetIO().AddKeyEvent(each, false);
    }
    ImGui_ImplGlfw_KeyCallback(window, key, code, action, modifiers);
}

template <typename Element>
std::size_t hash_of(const ImVector<Element>& elements) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(elements.Data), static_cast<std::size_t>(elements.size_in_bytes())});
}

// Never 0.
std::size_t hash_of(const ImDrawData& frame) {
    std::size_t hash = 0;
    for (const ImDrawList* list : frame.CmdLists)
        hash = (hash * 31 + hash_of(list->VtxBuffer)) * 31 + hash_of(list->CmdBuffer);
    return hash | 1U;
}

bool has_new_textures(const ImDrawData& frame) {
    return frame.Textures != nullptr && std::ranges::any_of(*frame.Textures, [](const ImTextureData* texture) {
               return texture->Status != ImTextureStatus_OK;
           });
}

}  // namespace

// It stays connected for the window that follows: a bare X server resets when its last client leaves.
bool display_exists() {
    const bool wayland = std::getenv("WAYLAND_DISPLAY") != nullptr;
    // Merely trying Wayland prints an error where there is none.
    glfwInitHint(GLFW_PLATFORM, wayland ? GLFW_ANY_PLATFORM : GLFW_PLATFORM_X11);
    return (wayland || std::getenv("DISPLAY") != nullptr) && glfwInit() == GLFW_TRUE;
}

std::string opengl_renderer() {
    const Glfw glfw;
    if (!glfw.ready()) throw InputError("there is no display");
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    if (window_with_opengl(64, 64) == nullptr) throw InputError("this display offers no OpenGL 3");
    const auto text = [](GLenum name) { return std::string(reinterpret_cast<const char*>(glGetString(name))); };
    return "OpenGL " + text(GL_VERSION) + " on " + text(GL_RENDERER);
}

Glfw::Glfw() : ready_(display_exists()) {}

Glfw::~Glfw() {
    glfwTerminate();
}

void Glfw::wake() {
    glfwPostEmptyEvent();
}

GlfwWindow::GlfwWindow(GuiContext& context) : context_(context), window_(create_window()) {
    const GuiContext::Turn turn(context_);
    ImGui_ImplGlfw_InitForOpenGL(window_, false);
    ImGui_ImplOpenGL3_Init("#version 130");
    listen();
}

GlfwWindow::~GlfwWindow() {
    const GuiContext::Turn turn(context_);
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    glfwDestroyWindow(window_);
}

// ImGui's own callbacks would not wait for a picture that a command is drawing.
template <auto handler, typename... Arguments>
void GlfwWindow::pass_on(GLFWwindow* window, Arguments... arguments) {
    auto& self = *static_cast<GlfwWindow*>(glfwGetWindowUserPointer(window));
    const GuiContext::Turn turn(self.context_);
    handler(window, arguments...);
    self.touched_ = true;
}

void GlfwWindow::listen() {
    glfwSetWindowUserPointer(window_, this);
    glfwSetWindowFocusCallback(window_, pass_on<ImGui_ImplGlfw_WindowFocusCallback>);
    glfwSetCursorEnterCallback(window_, pass_on<ImGui_ImplGlfw_CursorEnterCallback>);
    glfwSetCursorPosCallback(window_, pass_on<ImGui_ImplGlfw_CursorPosCallback>);
    glfwSetMouseButtonCallback(window_, pass_on<ImGui_ImplGlfw_MouseButtonCallback>);
    glfwSetScrollCallback(window_, pass_on<ImGui_ImplGlfw_ScrollCallback>);
    glfwSetKeyCallback(window_, pass_on<hear_key>);
    glfwSetCharCallback(window_, pass_on<ImGui_ImplGlfw_CharCallback>);
    static constexpr auto repaint = [](GLFWwindow* window) {
        auto& self = *static_cast<GlfwWindow*>(glfwGetWindowUserPointer(window));
        self.painted_ = 0;
        self.touched_ = true;
    };
    glfwSetWindowRefreshCallback(window_, repaint);
    glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int, int) { repaint(window); });
    glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
        static_cast<GlfwWindow*>(glfwGetWindowUserPointer(window))->dropped_.assign(paths, paths + count);
    });
}

bool GlfwWindow::should_close() const {
    return glfwWindowShouldClose(window_) == GLFW_TRUE;
}

bool GlfwWindow::wait_for_events(double seconds) {
    if (seconds > 0) {
        glfwWaitEventsTimeout(seconds);
    } else {
        glfwPollEvents();
    }
    return std::exchange(touched_, false);
}

std::vector<std::string> GlfwWindow::take_dropped_files() {
    return std::exchange(dropped_, {});
}

void GlfwWindow::draw_frame(const std::function<void()>& build) {
    {
        const GuiContext::Turn turn(context_);
        ImGui_ImplOpenGL3_NewFrame();
        ImGui_ImplGlfw_NewFrame();
        ImGui::NewFrame();
        build();
        ImGui::Render();
        ImDrawData& frame = *ImGui::GetDrawData();
        const std::size_t hash = hash_of(frame);
        if (std::exchange(painted_, hash) == hash && !has_new_textures(frame)) return;
        glClear(GL_COLOR_BUFFER_BIT);
        ImGui_ImplOpenGL3_RenderDrawData(&frame);
    }
    glfwSwapBuffers(window_);
}

void GlfwWindow::set_title(const std::string& title) {
    if (title != glfwGetWindowTitle(window_)) glfwSetWindowTitle(window_, title.c_str());
}

void GlfwWindow::set_full_screen(bool full) {
    if (full == (glfwGetWindowMonitor(window_) != nullptr)) return;
    auto& [x, y, width, height] = windowed_;
    if (!full) return glfwSetWindowMonitor(window_, nullptr, x, y, width, height, GLFW_DONT_CARE);
    glfwGetWindowPos(window_, &x, &y);
    glfwGetWindowSize(window_, &width, &height);
    GLFWmonitor* monitor = monitor_at(x + width / 2, y + height / 2);
    if (const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr)
        glfwSetWindowMonitor(window_, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void GlfwWindow::hide() {
    set_full_screen(false);
    glfwHideWindow(window_);
}

}  // namespace warpchalk::gui
