#include "gui/shell/offscreen.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include "gui/shell/screen.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk::gui {
namespace {

// Leaves the last frame in the current context.
void draw_settled_frame(const GuiContext& context, const Session& session, PictureSize size,
                        std::vector<DrawnText>& log) {
    if (size.width < 640 || size.height < 360 || size.width > 7680 || size.height > 4320) {
        throw InputError(fmt::format("A picture cannot be {}x{}: its size must lie between 640x360 and 7680x4320.",
                                     size.width, size.height));
    }
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {real(size.width), real(size.height)};
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    constexpr int frames_to_settle = 3;
    const Theme theme;
    Screen screen;
    for (int frame = 0; frame < frames_to_settle; ++frame) {
        log.clear();
        ImGui::NewFrame();
        {
            Canvas canvas(theme, context.fonts(), scale_for(io.DisplaySize.x, io.DisplaySize.y), &log);
            screen.draw(canvas, session);
        }
        ImGui::Render();
        accept_textures(*ImGui::GetDrawData());
    }
}

}  // namespace

GuiContext::GuiContext() : context_(ImGui::CreateContext(), Restore{nullptr}) {
    ImGuiContext* current = ImGui::GetCurrentContext();
    if (current != context_.get()) context_.get_deleter().previous = current;
    ImGui::SetCurrentContext(context_.get());
    ImGui::GetIO().IniFilename = nullptr;
    fonts_ = Fonts::load();
}

void GuiContext::Restore::operator()(ImGuiContext* context) const {
    ImGui::DestroyContext(context);
    ImGui::SetCurrentContext(previous);
}

Session open_checked_session(const Target& target, const Place& place) {
    if (place.view && find_view(*place.view) == nullptr) {
        std::vector<std::string> names;
        for (const View& view : views()) names.emplace_back(view.name);
        throw InputError(fmt::format("There is no view '{}'. {}", *place.view, suggestion(*place.view, names)));
    }
    return open_session(target, place);
}

Image render(const Session& session, PictureSize size) {
    const GuiContext context;
    std::vector<DrawnText> log;
    draw_settled_frame(context, session, size, log);
    return rasterise(*ImGui::GetDrawData());
}

std::vector<DrawnText> drawn_text(const Session& session, PictureSize size) {
    const GuiContext context;
    std::vector<DrawnText> log;
    draw_settled_frame(context, session, size, log);
    return log;
}

void export_png(const Target& target, const Place& place, const std::string& path, PictureSize size) {
    const Session session = open_checked_session(target, place);
    const std::string& unsupported = session.run->report().unsupported;
    if (!unsupported.empty() && session.run->replay.end() == 0) throw Unsupported(unsupported);
    write_png(render(session, size), path);
}

}  // namespace warpchalk::gui
