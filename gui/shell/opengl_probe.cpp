#include <glad/glad.h>
// glad must come first.
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "gui/app.hpp"
#include "gui/shell/opengl_probe.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {

std::string opengl_renderer() {
    // This also chooses between X11 and Wayland.
    if (!display_exists() || glfwInit() != GLFW_TRUE) throw InputError("there is no display");
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    GLFWwindow* window = glfwCreateWindow(64, 64, "warpchalk", nullptr, nullptr);
    if (window != nullptr) glfwMakeContextCurrent(window);
    std::string found;
    if (window != nullptr && gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) != 0) {
        const auto text = [](GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); };
        found = fmt::format("OpenGL {} on {}", text(GL_VERSION), text(GL_RENDERER));
    }
    glfwTerminate();
    if (found.empty()) throw InputError("this display offers no OpenGL 3");
    return found;
}

}  // namespace warpchalk::gui
