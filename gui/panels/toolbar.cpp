#include "gui/panels/panels.hpp"

#include <utility>

#include "gui/model/course/course_model.hpp"
#include "gui/model/session/look.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr float tool_gap = 8;
constexpr float tab_size = 15;
constexpr float tab_margins = 10;

void add_run_menu(const Session& session, CommandMenu& menu) {
    const Settings& settings = session.settings;
    const auto offer_schedule = [&](Schedule schedule, std::string label) {
        menu.add(std::move(label), ChangeSettings{{.schedule = schedule}}, settings.schedule == schedule);
    };
    const auto offer_build = [&](Build build, std::string label) {
        menu.add(std::move(label), ChangeSettings{{.build = build}}, settings.build == build);
    };
    menu.add_heading("SCHEDULE");
    offer_schedule(Schedule::round_robin, "Round-robin: warps take turns");
    offer_schedule(Schedule::in_order, "In-order: each warp runs to its next barrier");
    offer_schedule(Schedule::thread_by_thread, "Thread-by-thread: each thread runs alone until it waits");
    offer_schedule(Schedule::reversed, "Reversed: thread by thread, from last to first");
    offer_schedule(Schedule::shuffled, "Shuffled: turns fall at random");
    if (settings.schedule == Schedule::shuffled) {
        menu.add("Shuffle again (this is seed " + std::to_string(settings.seed) + ")",
                 ChangeSettings{{.seed = settings.seed + 1}});
    }
    const Target& target = session.target;
    if (!target.scenario && !(target.program && target.program->executable.empty())) return;
    menu.add_heading("BUILD");
    offer_build(Build::as_written, "As-written: source order, with variables");
    offer_build(Build::optimised, "Optimised: the counts that a profiler gives");
}

float menu_width(const Canvas& canvas, std::string_view label) {
    return canvas.width(label, canvas.theme.body().sized(15)) + 36;
}

float tabs_width(const Canvas& canvas) {
    float width = 0;
    for (const View& view : views()) width += canvas.width(view.title, {Face::bold, tab_size}) + tab_margins;
    return width;
}

void draw_tabs(Canvas& canvas, Rect row, const Scene& scene, Commands& commands) {
    const Theme& theme = canvas.theme;
    const View& shown = view_of(scene.session);
    const float spare = std::min(30.0F, (row.w - tabs_width(canvas)) / real(views().size()));
    if (spare < 0) {
        CommandMenu menu;
        for (const View& view : views())
            menu.add(std::string(view.title), ShowView{std::string(view.name)}, view.name == shown.name);
        return draw_command_menu(canvas, row.cut_left(150), "view", shown.title, menu, commands);
    }
    for (const View& view : views()) {
        const bool current = view.name == shown.name && !scene.cover;
        const Rect tab =
            row.cut_left(canvas.width(view.title, {Face::bold, tab_size}) + tab_margins + spare / 2, spare / 2);
        const Touch touch = canvas.touch(tab, view.name);
        canvas.text(tab.centre(), view.title,
                    {current ? Face::bold : Face::sans, tab_size, current || touch.hovered ? theme.text : theme.muted},
                    Align::centre);
        if (current) canvas.fill({tab.x, tab.bottom() + 2, tab.w, 3}, theme.accent, 1.5F);
        if (touch.clicked) commands.emplace_back(ShowView{std::string(view.name)});
    }
}

// One menu stands for all the tools.
void draw_small_tools(Canvas& canvas, Rect rect, const Scene& scene, Commands& commands) {
    const Controls& controls = scene.controls;
    CommandMenu menu = controls.tools_menu;
    menu.append(controls.run_menu);
    menu.add_heading("MACHINE");
    menu.append(controls.machine_menu);
    menu.add_heading("EXPORT");
    menu.append(controls.export_menu);
    menu.add("Present (p)", toggle_present);
    menu.add("List the keys (?)", list_keys);
    const Rect tools = rect.cut_right(menu_width(canvas, "Tools"), 6);
    draw_tabs(canvas, rect, scene, commands);
    draw_command_menu(canvas, tools, "tools", "Tools", menu, commands);
}

}  // namespace

void draw_command_menu(Canvas& canvas, Rect rect, std::string_view id, std::string_view label, const CommandMenu& menu,
                       Commands& commands) {
    const auto picked = dropdown(canvas, rect, id, label, menu.items);
    if (picked && menu.actions[*picked]) commands.push_back(menu.actions[*picked]);
}

void add_menus(const Session& session, Controls& controls) {
    add_run_menu(session, controls.run_menu);
    for (const Machine& machine : machines()) {
        controls.machine_menu.add(std::string(machine.title), ChangeSettings{{.machine = std::string(machine.name)}},
                                  machine.name == session.settings.machine);
    }
    controls.tools_menu.add("Light theme (t)", toggle_theme, session.look.light);
    controls.tools_menu.add("Larger (Ctrl +)", ChangeZoom{1});
    controls.tools_menu.add("Smaller (Ctrl -)", ChangeZoom{-1});
}

void add_lesson_list(const Session& session, Controls& controls) {
    if (!session.platform->extras.empty()) controls.open_menu.add_heading(extras_heading);
    for (const Extra& extra : session.platform->extras) controls.open_menu.add(extra.title, extra.open);
    const Scenario* scenario = session.target.scenario.get();
    std::optional<std::string> chapter;
    for (const Lesson& lesson : lessons_first_seen(session)) {
        if (std::exchange(chapter, lesson.chapter) != lesson.chapter)
            controls.open_menu.add_heading(lesson.chapter.empty() ? "Lessons" : lesson.chapter);
        controls.open_menu.add(lesson.title, OpenLesson{lesson.folder},
                               scenario != nullptr && scenario->folder == lesson.folder);
    }
}

void draw_toolbar(Canvas& canvas, Rect rect, const Scene& scene, Commands& commands) {
    const Session& session = scene.session;
    const Scenario* scenario = session.target.scenario.get();
    const bool roomy = rect.w > 1700;
    if (roomy) canvas.text_in(rect.cut_left(123).inset(8, 0), "warpchalk", {Face::bold, 20, canvas.theme.text});
    const std::string name = session.name();
    const bool small = is_small(canvas.bounds());
    draw_command_menu(
        canvas, small ? rect.cut_left(std::min(rect.w - 196, 220.0F), 6) : rect.cut_left(roomy ? 305 : 250, 16),
        "lesson", scenario != nullptr && !scenario->title.empty() ? scenario->title : name.substr(name.rfind('/') + 1),
        scene.controls.open_menu, commands);
    if (small) return draw_small_tools(canvas, rect, scene, commands);

    struct Tool {
        std::string_view id;
        std::string label;
        const CommandMenu* menu;
    };
    const Settings& settings = session.settings;
    const std::string_view machine = machine_named(settings.machine).title;
    const std::array<Tool, 4> tools{{
        {"run",
         capitalised(std::string(name_of(settings.schedule))) + (settings.build == Build::optimised ? " · opt." : ""),
         &scene.controls.run_menu},
        {"machine", std::string(machine.substr(0, machine.find(':'))), &scene.controls.machine_menu},
        {"tools", "Tools", &scene.controls.tools_menu},
        {"export", "Export", &scene.controls.export_menu},
    }};
    float width = 78 + tool_gap + 32;
    for (const Tool& tool : tools) width += menu_width(canvas, tool.label) + tool_gap;
    Rect right = rect.cut_right(width, 10);
    draw_tabs(canvas, rect, scene, commands);
    for (const Tool& tool : tools) {
        draw_command_menu(canvas, right.cut_left(menu_width(canvas, tool.label), tool_gap), tool.id, tool.label,
                          *tool.menu, commands);
    }
    if (button(canvas, right.cut_left(78, tool_gap), "present", "Present", Emphasis::plain, "Fill the screen (p)"))
        commands.emplace_back(toggle_present);
    if (button(canvas, right, "keys", "?", Emphasis::plain, "List the keys")) commands.emplace_back(list_keys);
}

}  // namespace warpchalk::gui
