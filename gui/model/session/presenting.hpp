// Present mode, and what a clicker does in it.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct Presenting {
    bool on_slide = false;  // The page's words and the source are shown in place of the picture.
    u32 steps_clicked = 0;

    void on_new_run() { *this = {}; }
};

struct ToggleSlide {
    void operator()(Session& session) const;
};

// Takes a lesson in order: a page's slide, its picture, the answer, the rest of its run if that is short, the next
// page. With no lesson, it steps.
struct ClickOn {
    void operator()(Session& session) const;
};

struct ClickBack {
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
