#include "gui/desktop/offscreen.hpp"

#include <fmt/format.h>

#include <utility>

#include "gui/desktop/imgui_canvas.hpp"
#include "gui/export/fonts.hpp"
#include "sim/base/error.hpp"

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

// ImGui sizes a font by its line, and keeps a pointer to its file.
void add_font(Face face, float ems, bool merged) {
    ImFontConfig config;
    // Without hinting, light text on a dark ground comes out thin.
    config.RasterizerMultiply = 1.15F;
    config.FontDataOwnedByAtlas = false;
    config.MergeMode = merged;
    const std::string& file = font_file(face);
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()),
                                               ems * line_height_in_ems[static_cast<std::size_t>(face)], &config);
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
    for (const Face face : {Face::sans, Face::bold, Face::mono, Face::italic}) {
        const float ems = 20 / line_height_in_ems[static_cast<std::size_t>(face)];
        add_font(face, ems, false);
        add_font(Face::symbols, ems, true);
    }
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

void Painter::draw_frames(const Look& look, const Draw& draw) {
    const Theme theme = theme_for(look);
    const GuiContext::Turn turn(context_);
    // Scrolling needs a frame to learn the size of new content, and another to move.
    constexpr int frames_to_settle = 3;
    for (int frame = 0; frame < frames_to_settle; ++frame) {
        ImGui::NewFrame();
        {
            ImGuiCanvas canvas(theme, context_.surface, look);
            draw(canvas, frame + 1 < frames_to_settle);
        }
        ImGui::Render();
        accept_textures(*ImGui::GetDrawData());
    }
    frame_ = ImGui::GetDrawData();
}

const FrameLog& Painter::lay_out(const Scene& scene) {
    draw_frames(scene.session.look, drawing_of(scene));
    return *context_.surface.log;
}

Image Painter::render(const Scene& scene) {
    lay_out(scene);
    return rasterise(*frame_);
}

Drawing Painter::trace(const Look& look, const Draw& draw) {
    context_.surface.drawing.emplace();
    draw_frames(look, draw);
    return *std::exchange(context_.surface.drawing, std::nullopt);
}

}  // namespace warpchalk::gui
