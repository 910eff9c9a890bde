// A session's frame with no window.
#pragma once

#include "gui/app.hpp"
#include "gui/draw/canvas.hpp"
#include "gui/model/session/session.hpp"
#include "gui/shell/image.hpp"

struct ImGuiContext;

namespace warpchalk::gui {

// An ImGui context with our fonts, current for as long as it lives.
class GuiContext {
public:
    GuiContext();

    const Fonts& fonts() const { return fonts_; }

private:
    struct Restore {
        ImGuiContext* previous;
        void operator()(ImGuiContext* context) const;
    };

    std::unique_ptr<ImGuiContext, Restore> context_;
    Fonts fonts_;
};

// As `open_session`, and throws InputError too if there is no view of the name that `place` gives.
Session open_checked_session(const Target& target, const Place& place);

// Throws InputError for a size too small to read or too large to hold.
Image render(const Session& session, PictureSize size);
// The text that such a picture would hold.
std::vector<DrawnText> drawn_text(const Session& session, PictureSize size);

}  // namespace warpchalk::gui
