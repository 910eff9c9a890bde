#include <fmt/format.h>

#include "gui/draw/marked_text.hpp"
#include "gui/panels/panels.hpp"

namespace warpchalk::gui {

Stage prepare_stage(const Session& session) {
    if (std::optional<Stage> withheld = withheld_stage(session)) return std::move(*withheld);
    std::optional<Stage> finding = prepare_finding_stage(session);
    return question_over(session, finding ? std::move(*finding) : view_of(session).prepare(session));
}

std::shared_ptr<const Scene> prepare_scene(const Session& original) {
    const auto scene = std::make_shared<Scene>(Scene{original});
    scene->session.notice = read_prose(original.notice).text;
    const Session& session = scene->session;
    Controls& controls = scene->controls;
    Stage stage = prepare_stage(session);
    const TimelineModel place = timeline_model(session);
    const std::string view(view_of(session).title);
    scene->title = fmt::format("{} · {} · {} · {} · warpchalk", session.name(), view, place.label,
                               stage.details.title.empty() ? "no thread" : stage.details.title);
    scene->timeline = timeline_panel(place);
    scene->findings = findings_panel(session);

    add_window_keys(controls);
    add_menus(session, controls);
    const Panel knobs = knobs_panel(session, controls);
    add_present_keys(session, controls);
    const Panel source = source_panel(session, stage.points_at, controls);
    add_breakpoints(session, controls);
    add_flow(session, controls);
    add_guessing(session, controls);
    const Panel lesson = lesson_panel(session, controls);
    const Panel exercise = exercise_panel(session, controls);
    add_lecture(session, controls);
    add_exports(session, controls);
    scene->beneath = thread_panel(session, stage.details, controls);
    add_file_browser(session, controls);
    scene->stage = side_by_side(session, std::move(stage), controls);
    const Panel course = start_screen(session, controls);
    add_lesson_list(session, controls);
    for (const StageKey& key : scene->stage.keys) {
        const std::string name = key.typed == ' ' ? "Space" : std::string{key.typed};
        controls.take_keys(KeyRank::view, {"The " + view + " view", key.meaning, {{name, key.command}}});
    }

    const bool slide = session.look.present && session.presenting.on_slide;
    if (session.look.present && !slide) scene->footer = footer_panel(session, place, scene->stage.points_at, controls);
    scene->lesson = exercise ? exercise : lesson;
    scene->knobs = exercise && session.source.editing ? Panel{} : knobs;  // The editor needs their room.
    scene->source = slide ? Panel{[](Canvas&, Rect, const Frame&) {}} : source;
    scene->cover = slide && !course ? slide_panel(session, source) : course;
    // What is hidden should not answer to keys.
    if (course)
        std::erase_if(controls.keys,
                      [](const KeyRow& row) { return row.group != "The window" && row.group != "The course"; });
    if (session.listing_keys) controls.overlays.push_back(key_list(controls.keys));
    return scene;
}

}  // namespace warpchalk::gui
