// A session's frame with no window.
#pragma once

#include <mutex>

#include "gui/app.hpp"
#include "gui/panels/scene.hpp"
#include "gui/shell/image.hpp"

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
class Painter {
public:
    // Throws InputError for a size too small to read or too large to hold.
    explicit Painter(PictureSize size);

    Image render(const Scene& scene);
    Image render(const Session& session) { return render(*prepare_scene(session)); }
    // The shapes of such a picture.
    Drawing trace(const Scene& scene);
    // Its text and controls.
    const FrameLog& lay_out(const Scene& scene);
    const FrameLog& lay_out(const Session& session) { return lay_out(*prepare_scene(session)); }

private:
    GuiContext context_;
    const ImDrawData* frame_ = nullptr;
};

// For a single picture.
Image render(const Session& session, PictureSize size);

}  // namespace warpchalk::gui
