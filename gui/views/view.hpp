// A view fills the stage. It is prepared when the session changes, and drawn every frame.
#pragma once

#include <span>

#include "gui/draw/canvas.hpp"
#include "gui/model/debugging/thread_details.hpp"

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
};

struct View {
    std::string_view name;  // As after --view.
    std::string_view title;
    Stage (*prepare)(const Session&) = nullptr;
};

// In the order of their tabs.
std::span<const View> views();
// Null if there is none such.
const View* find_view(std::string_view name);

// The picture of a finding that has one of its own, which takes the place of any view.
std::optional<Stage> prepare_finding_stage(const Session& session);

Stage prepare_threads_view(const Session& session);
Stage prepare_memory_view(const Session& session);
Stage prepare_divergence_view(const Session& session);
Stage prepare_host_view(const Session& session);
Stage prepare_origin_view(const Session& session);
Stage prepare_gpu_view(const Session& session);

// As `open_session`, and throws InputError too if there is no view of the name that `place` gives.
Session open_checked_session(const Target& target, const Place& place);

}  // namespace warpchalk::gui
