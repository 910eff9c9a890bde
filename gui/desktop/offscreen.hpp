// A session's frame with no window.
#pragma once

#include <mutex>

#include "gui/export/exporter.hpp"

struct ImDrawData;
struct ImGuiContext;

namespace warpchalk::gui {

// An ImGui context with our fonts.
class GuiContext {
public:
    // ImGui has one current context for all threads. This makes it ours, and keeps other threads out.
    class Turn {
    public:
        explicit Turn(const GuiContext& context);
        ~Turn();
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;

    private:
        std::unique_lock<std::recursive_mutex> lock_;
        ImGuiContext* previous_;
    };

    GuiContext();
    // For frames of this size that no back end will draw.
    explicit GuiContext(PictureSize size);

    Surface surface;

private:
    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
};

// Draws any number of pictures of one size, on any thread.
class Painter final : public Renderer {
public:
    // Throws InputError for a size too small to read or too large to hold.
    explicit Painter(PictureSize size);

    Image render(const Scene& scene) override;
    using Tracer::trace;
    Drawing trace(const Look& look, const Draw& draw) override;
    // The picture's text and controls.
    const FrameLog& lay_out(const Scene& scene);
    const FrameLog& lay_out(const Session& session) { return lay_out(*prepare_scene(session)); }
    // Of the last picture, however it was made.
    const FrameLog& log() const { return *context_.surface.log; }

private:
    void draw_frames(const Look& look, const Draw& draw);

    GuiContext context_;
    const ImDrawData* frame_ = nullptr;
};

// Does what a renderer back end must with ImGui's requests for textures: here they stay where ImGui made them.
void accept_textures(const ImDrawData& frame);
Image rasterise(const ImDrawData& frame);

}  // namespace warpchalk::gui
