// What a scene is made of. Each step may add to it, or replace what an earlier one put there.
#include <fmt/format.h>

#include "gui/panels/browser_panel.hpp"
#include "gui/panels/course/start_screen.hpp"
#include "gui/panels/exercise_panel.hpp"
#include "gui/panels/findings_panel.hpp"
#include "gui/panels/flow_panels.hpp"
#include "gui/panels/guess_panel.hpp"
#include "gui/panels/key_list.hpp"
#include "gui/panels/keys.hpp"
#include "gui/panels/knobs_panel.hpp"
#include "gui/panels/lecture_panel.hpp"
#include "gui/panels/lesson_panel.hpp"
#include "gui/panels/present_panel.hpp"
#include "gui/panels/scene.hpp"
#include "gui/panels/side_by_side_panel.hpp"
#include "gui/panels/source_panel.hpp"
#include "gui/panels/thread_panel.hpp"
#include "gui/panels/timeline_panel.hpp"
#include "gui/panels/toolbar.hpp"
#include "gui/shell/export/export_dialog.hpp"

namespace warpchalk::gui {
namespace {

void add_stage(const Session& session, Scene& scene) {
    scene.view = find_view(session.view);
    if (scene.view == nullptr) scene.view = &views().front();
    std::optional<Stage> finding = prepare_finding_stage(session);
    scene.stage = finding ? std::move(*finding) : scene.view->prepare(session);
    // The user's own code has longer lines than a lesson's, and less beside it.
    scene.left_width = session.current_page() != nullptr ? 428 : 500;
}

void add_title(const Session& session, Scene& scene) {
    const std::string& thread = scene.stage.details.title;
    scene.title = fmt::format("{} · {} · {} · {} · warpchalk", session.name(), scene.view->title, scene.place.label,
                              thread.empty() ? "no thread" : thread);
}

using Extension = void (*)(const Session&, Scene&);

constexpr auto extensions = std::to_array<Extension>({
    add_window_keys,
    add_menus,
    add_stage,
    add_knobs,
    add_findings,
    add_timeline,
    add_present_keys,

    // The source, and debugging.
    add_source_panel,

    // Following values, and choosing warps.
    add_flow,

    // Predicting.
    add_guessing,

    // The course.
    add_lesson_panel,
    add_exercise,

    // Exports and lectures.
    add_lecture,
    add_exports,

    // These build on all of the above.
    add_thread_panel,
    add_file_browser,
    add_side_by_side,
    add_presentation,
    add_start_screen,
    add_lesson_list,
    add_key_list,
    add_title,
});

}  // namespace

std::shared_ptr<const Scene> prepare_scene(const Session& session) {
    auto scene = std::make_shared<Scene>();
    scene->session = session;
    for (const Extension extend : extensions) extend(scene->session, *scene);
    return scene;
}

}  // namespace warpchalk::gui
