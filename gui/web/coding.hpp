// Joins the page's editor to the window's documents. page/coding_protocol.ts has what passes between them.
#pragma once

#include "gui/panels/code_lines.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/web/host.hpp"

namespace warpchalk::gui {

void tell_page(const char* kind, const Js& news = Js::null());

class Coding {
public:
    Coding(Workbench& workbench, Surface& surface);
    Coding(const Coding&) = delete;
    Coding& operator=(const Coding&) = delete;

    // A `CodeAction`.
    void act(const Js& action);
    // Tells the page what has changed.
    void after_drawing(bool scene_is_new);

private:
    void hear(Editor& editor, Commands& commands);
    void carry_out(const Js& action, Editor& editor, Commands& commands);
    void place(Canvas& canvas, Rect rect, Editor& editor);
    void tell_of_scene(const Session& session);

    Workbench& workbench_;
    std::vector<Js> actions_;  // They wait for the source panel to be drawn.
    u32 heard_ = 0;            // The number of the page's latest text.
    u32 kept_ = 0;
    u64 scenes_ = 0;
    std::optional<std::array<float, 5>> place_, told_place_;  // The rectangle and the size of text, in pixels.
    std::string told_source_;
    std::string told_status_;
    std::weak_ptr<Run> told_run_;
};

}  // namespace warpchalk::gui
