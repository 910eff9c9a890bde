// A view fills the stage. It is prepared when the session changes, and drawn every frame.
#pragma once

#include <span>

#include "gui/draw/canvas.hpp"
#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/run/pointed_line.hpp"

namespace warpchalk::gui {

struct StageKey {
    char typed = 0;
    std::string meaning;
    Command command;
};

// It is drawn on another thread than the one that prepared it, so `draw` must not touch the session or its replay.
struct Stage {
    std::string caption;
    ThreadDetails details;  // For the panel beneath.
    std::function<void(Canvas&, Rect, const Playback&, Commands&)> draw;
    std::vector<StageKey> keys;
    std::string own_captions;       // Of a picture that draws them itself, for a screen reader.
    bool shows_both_sides = false;  // It has the run that is side by side too, and is not drawn twice.
    PointedLine points_at;
};

struct View {
    std::string_view name;  // As after --view.
    std::string_view title;
    Stage (*prepare)(const Session&) = nullptr;
};

// In the order of their tabs.
std::span<const View> views();
const View& view_of(const Session& session);

// The picture of a finding that has one of its own, which takes the place of any view.
std::optional<Stage> prepare_finding_stage(const Session& session);

}  // namespace warpchalk::gui
