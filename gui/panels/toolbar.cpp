#include "gui/panels/toolbar.hpp"

#include "gui/draw/widgets.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/phrases.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

// A menu whose every item but the headings stands for a command.
struct CommandMenu {
    std::vector<MenuItem> items;
    Commands actions;

    void add(std::string label, bool ticked, Command command) {
        items.push_back({std::move(label), ticked, !command});
        actions.push_back(std::move(command));
    }
    void draw(Canvas& canvas, Rect rect, std::string_view id, std::string_view label, Commands& commands) const {
        if (const auto picked = dropdown(canvas, rect, id, label, items)) commands.push_back(actions[*picked]);
    }
};

void draw_lesson_picker(Canvas& canvas, Rect rect, const Session& session, const std::vector<Lesson>& lessons,
                        Commands& commands) {
    const Scenario* scenario = session.target.scenario.get();
    CommandMenu menu;
    menu.add("LESSONS", false, nullptr);
    for (const Lesson& lesson : lessons) {
        menu.add(lesson.title, scenario != nullptr && scenario->folder == lesson.folder, OpenScenario{lesson.folder});
    }
    menu.draw(canvas, rect, "lesson",
              scenario != nullptr && !scenario->title.empty() ? scenario->title : session.name(), commands);
}

void draw_machine_picker(Canvas& canvas, Rect rect, const Settings& settings, Commands& commands) {
    CommandMenu menu;
    for (const Machine& machine : machines()) {
        menu.add(std::string(machine.title), machine.name == settings.machine,
                 ChangeSettings{{.machine = std::string(machine.name)}});
    }
    menu.draw(canvas, rect, "machine", machine_named(settings.machine).title, commands);
}

void draw_run_picker(Canvas& canvas, Rect rect, const Session& session, Commands& commands) {
    const Settings& settings = session.settings;
    CommandMenu menu;
    const auto offer_schedule = [&](Schedule schedule, std::string label) {
        menu.add(std::move(label), settings.schedule == schedule, ChangeSettings{{.schedule = schedule}});
    };
    const auto offer_build = [&](Build build, std::string label) {
        menu.add(std::move(label), settings.build == build, ChangeSettings{{.build = build}});
    };
    menu.add("SCHEDULE", false, nullptr);
    offer_schedule(Schedule::round_robin, "Round-robin: warps take turns");
    offer_schedule(Schedule::in_order, "In-order: each warp runs to its next barrier");
    offer_schedule(Schedule::thread_by_thread, "Thread-by-thread: each thread runs alone until it waits");
    offer_schedule(Schedule::reversed, "Reversed: thread by thread, from last to first");
    offer_schedule(Schedule::shuffled, "Shuffled: turns fall at random");
    if (settings.schedule == Schedule::shuffled) {
        menu.add("Shuffle again (this is seed " + std::to_string(settings.seed) + ")", false,
                 ChangeSettings{{.seed = settings.seed + 1}});
    }
    if (session.target.scenario) {
        menu.add("BUILD", false, nullptr);
        offer_build(Build::as_written, "As-written: source order, with variables");
        offer_build(Build::optimised, "Optimised: the counts that a profiler gives");
    }
    menu.draw(canvas, rect, "run",
              capitalised(std::string(name_of(settings.schedule))) + " · " + std::string(name_of(settings.build)),
              commands);
}

void draw_tabs(Canvas& canvas, Rect row, std::string_view shown, Commands& commands) {
    const Theme& theme = canvas.theme;
    for (const View& view : views()) {
        const bool current = view.name == shown;
        const Rect tab = row.cut_left(canvas.width(view.title, {Face::bold, 16.5F}) + 28, 20);
        const Touch touch = canvas.touch(tab, view.name);
        canvas.text(tab.centre(), view.title,
                    {current ? Face::bold : Face::sans, 16.5F, current || touch.hovered ? theme.text : theme.muted},
                    Align::centre);
        if (current) canvas.fill({tab.x, tab.bottom() + 2, tab.w, 3}, theme.accent, 1.5F);
        if (touch.clicked) commands.emplace_back(ShowView{std::string(view.name)});
    }
}

}  // namespace

void draw_toolbar(Canvas& canvas, Rect rect, float left_width, const Session& session, std::string_view view,
                  const std::vector<Lesson>& lessons, Commands& commands) {
    Rect left = rect.cut_left(left_width, 35);
    canvas.text_in(left.cut_left(123).inset(8, 0), "warpchalk", {Face::bold, 20, canvas.theme.text});
    draw_lesson_picker(canvas, left, session, lessons, commands);

    if (button(canvas, rect.cut_right(34, 10), "keys", "?", Emphasis::plain, "List the keys")) {
        commands.emplace_back([](Session& changed) { changed.showing_keys = true; });
    }
    if (button(canvas, rect.cut_right(86, 10), "export", "Export", Emphasis::plain, "Save this picture as a PNG (E)")) {
        commands.emplace_back([](Session& changed) { changed.wants_export = true; });
    }
    draw_machine_picker(canvas, rect.cut_right(240, 10), session.settings, commands);
    draw_run_picker(canvas, rect.cut_right(216, 10), session, commands);
    draw_tabs(canvas, rect, view, commands);
}

}  // namespace warpchalk::gui
