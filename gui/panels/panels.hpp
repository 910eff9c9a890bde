// The parts of a scene. Each is a function of the session, and may add to the controls but never reads them.
// A panel that has nothing to show is empty.
#pragma once

#include "gui/draw/widgets.hpp"
#include "gui/model/course/glossary_model.hpp"
#include "gui/model/debugging/lane_table.hpp"
#include "gui/model/debugging/ptx_listing.hpp"
#include "gui/model/editing/source_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

inline constexpr float ptx_width = 300;
// In less than this, nothing stands side by side.
inline constexpr float phone_width = 600;

// A question in place of the picture, or else the finding's own picture, or else the view's.
Stage prepare_stage(const Session& session);
// In place of a view that would answer the page's open question.
std::optional<Stage> withheld_stage(const Session& session);
// `stage` itself, unless the user is being asked about the next step.
Stage question_over(const Session& session, Stage stage);
// Likewise, unless there is a second run.
Stage side_by_side(const Session& session, Stage stage, Controls& controls);

Panel source_panel(const Session& session, const PointedLine& pointed, Controls& controls);
Panel knobs_panel(const Session& session, Controls& controls);
Panel lesson_panel(const Session& session, Controls& controls);
// An exercise's task and marks; or, for a recording that `grade` saved, why it failed.
Panel exercise_panel(const Session& session, Controls& controls);
Panel findings_panel(const Session& session);
// The chosen thread; or, on request, the variables of all the lanes of its warp.
Panel thread_panel(const Session& session, ThreadDetails details, Controls& controls);
Panel lanes_panel(LaneTable table);
Panel timeline_panel(const TimelineModel& model);
Panel start_screen(const Session& session, Controls& controls);
// These two are for present mode. With no words, a slide is all source.
Panel slide_panel(const Session& session, Panel source);
Panel footer_panel(const Session& session, const TimelineModel& place, const PointedLine& pointed, Controls& controls);
Panel key_list(const std::vector<KeyRow>& rows);

void add_window_keys(Controls& controls);
void add_menus(const Session& session, Controls& controls);
void add_present_keys(const Session& session, Controls& controls);
void add_breakpoints(const Session& session, Controls& controls);
// Following a value, choosing which warp moves, and replaying a race.
void add_flow(const Session& session, Controls& controls);
void add_guessing(const Session& session, Controls& controls);
void add_glossary(const Session& session, Controls& controls, std::vector<const Term*> on_page);
void add_lecture(const Session& session, Controls& controls);
void add_exports(const Session& session, Controls& controls);
void add_file_browser(const Session& session, Controls& controls);
void add_lesson_list(const Session& session, Controls& controls);

void draw_command_menu(Canvas& canvas, Rect rect, std::string_view id, std::string_view label, const CommandMenu& menu,
                       Commands& commands);
// With its caption and its strips.
void draw_stage(Canvas& canvas, Rect area, const Scene& scene, const Frame& frame);
// The window where it `is_small`: the panels scroll, one beneath another.
void draw_column(Canvas& canvas, Rect area, const Scene& scene, const Frame& frame);
void draw_toolbar(Canvas& canvas, Rect rect, const Scene& scene, Commands& commands);
// The instructions of the current line are lit.
void draw_ptx(Canvas& canvas, Rect rect, const PtxListing& listing, const SourceModel& source, bool moved);

}  // namespace warpchalk::gui
