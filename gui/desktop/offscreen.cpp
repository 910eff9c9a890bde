#include "gui/desktop/offscreen.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "gui/desktop/imgui_canvas.hpp"
#include "gui/panels/scene.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::gui {
namespace {

std::recursive_mutex imgui_mutex;

ImGuiContext* create_context() {
    const std::scoped_lock lock(imgui_mutex);
    ImGuiContext* previous = ImGui::GetCurrentContext();
    ImGuiContext* context = ImGui::CreateContext();
    ImGui::SetCurrentContext(previous);
    return context;
}

void destroy_context(ImGuiContext* context) {
    const std::scoped_lock lock(imgui_mutex);
    ImGui::DestroyContext(context);
}

// An installed program has its fonts beside `bin`; one in a build folder uses those that CMake found.
std::string font_path(Face face) {
    constexpr std::array files{"IBMPlexSans-Text.ttf", "IBMPlexSans-SemiBold.ttf", "SourceCodePro-Medium.ttf"};
    const char* file = files[static_cast<std::size_t>(face)];
    const std::filesystem::path prefix = install_prefix();
    const auto installed = prefix / "share/warpchalk/fonts";
    for (const auto& folder : {installed, prefix / "fonts", std::filesystem::path(WARPCHALK_FONT_DIR)}) {
        if (is_file(folder / file)) return (folder / file).string();
    }
    throw InputError(fmt::format("The font {} is in neither {} nor {}.", file, installed.string(), WARPCHALK_FONT_DIR));
}

}  // namespace

GuiContext::Turn::Turn(const GuiContext& context) : lock_(imgui_mutex), previous_(ImGui::GetCurrentContext()) {
    ImGui::SetCurrentContext(context.context_.get());
}

GuiContext::Turn::~Turn() {
    ImGui::SetCurrentContext(previous_);
}

GuiContext::GuiContext() : context_(create_context(), destroy_context) {
    const Turn turn(*this);
    ImGui::GetIO().IniFilename = nullptr;
    // A blinking cursor would keep the window awake.
    ImGui::GetIO().ConfigInputTextCursorBlink = false;
    ImFontConfig config;
    // Without hinting, light text on a dark ground comes out thin.
    config.RasterizerMultiply = 1.15F;
    for (const Face face : {Face::sans, Face::bold, Face::mono})
        ImGui::GetIO().Fonts->AddFontFromFileTTF(font_path(face).c_str(), 20, &config);
}

GuiContext::GuiContext(PictureSize size) : GuiContext() {
    if (size.width < 640 || size.height < 360 || size.width > 7680 || size.height > 4320) {
        throw InputError(fmt::format("A picture cannot be {}x{}: its size must lie between 640x360 and 7680x4320.",
                                     size.width, size.height));
    }
    const Turn turn(*this);
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {real(size.width), real(size.height)};
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    surface.live = false;
}

Painter::Painter(PictureSize size) : context_(size) {
    context_.surface.log.emplace();
}

const FrameLog& Painter::lay_out(const Scene& scene) {
    const Session& session = scene.session;
    const Theme theme = theme_for(session.look);
    const GuiContext::Turn turn(context_);
    // Scrolling needs a frame to learn the size of new content, and another to move.
    constexpr int frames_to_settle = 3;
    for (int frame = 0; frame < frames_to_settle; ++frame) {
        ImGui::NewFrame();
        {
            ImGuiCanvas canvas(theme, context_.surface, session.look);
            Commands unheard;
            draw_screen(canvas, scene, {unheard, session.playback, frame + 1 < frames_to_settle});
        }
        ImGui::Render();
        accept_textures(*ImGui::GetDrawData());
    }
    frame_ = ImGui::GetDrawData();
    return *context_.surface.log;
}

Image Painter::render(const Scene& scene) {
    lay_out(scene);
    return rasterise(*frame_);
}

Drawing Painter::trace(const Scene& scene) {
    context_.surface.drawing.emplace();
    lay_out(scene);
    return *std::exchange(context_.surface.drawing, std::nullopt);
}

std::string Painter::font_file(Face face) const {
    return read_file(font_path(face), u64{1} << 24);
}

}  // namespace warpchalk::gui
