// All that a frame shows. It is prepared from the session on the thread that runs commands, and never changes after.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/timeline_model.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {

struct Frame {
    Commands& commands;
    const Playback& playback;
    bool moved = false;  // The scene is new: scroll what is current into sight.
    bool live = false;   // In a window, and under no overlay: its commands are heard.
};

// Like a stage, it draws from what it has captured.
struct Panel {
    std::function<void(Canvas&, Rect, const Frame&)> draw;
    std::function<float(const Canvas&, float width)> height;  // What it would like.

    explicit operator bool() const { return draw != nullptr; }
};

struct KeyAction {
    std::string key;  // As Canvas::take_key names it.
    Command command;
};

// One line of the list that `?` shows. Where two rows have one key, the later has it.
struct KeyRow {
    std::string group;
    std::string meaning;
    std::vector<KeyAction> actions;
    std::string label;  // In place of the actions' keys, which are otherwise spelt out.
};

// Every item but the headings stands for a command.
struct CommandMenu {
    std::vector<MenuItem> items;
    Commands actions;

    void add_heading(std::string label) { add(std::move(label), nullptr); }
    void add(std::string label, Command command, bool ticked = false) {
        items.push_back({std::move(label), ticked, !command});
        actions.push_back(std::move(command));
    }
};

struct Scene {
    // A copy, which keeps the run and the scenario alive. While drawing, read its fields but not its replay.
    Session session;
    const View* view = nullptr;
    Stage stage;
    TimelineModel place;
    std::string title;  // Of the window.
    bool bare = false;  // No toolbar and no timeline, for a page that has controls of its own.

    // The left column, from the top. A panel that is empty takes no room.
    float left_width = 0;
    Panel source;  // While hidden it is drawn in an empty Rect, so that it can see to its files.
    Panel knobs;
    Panel lesson;
    Panel findings;

    std::vector<Panel> strips;  // At the foot of the stage, in present mode too.
    Panel beneath;              // Under the stage: the thread's details, unless something replaces them.
    // Present mode leaves out `source` and `beneath`, unless something that needs them says so.
    bool presents_source = false;
    bool presents_beneath = false;
    Panel timeline;
    Panel footer;                 // Of present mode, in place of the timeline.
    Panel cover;                  // If set, it has all the room under the toolbar.
    std::vector<Panel> overlays;  // The last is drawn over the dimmed window, and takes all input.

    // Of the toolbar.
    CommandMenu open_menu;
    CommandMenu run_menu;
    CommandMenu machine_menu;
    CommandMenu tools_menu;
    CommandMenu export_menu;

    std::vector<KeyRow> keys;
    // Called twice a second on the drawing thread, even while the window is idle.
    std::vector<std::function<void(Commands&)>> watchers;
};

// Each feature has one function that adds to the scene or replaces parts of it, listed in gui/shell/extensions.cpp.
std::shared_ptr<const Scene> prepare_scene(const Session& session);

}  // namespace warpchalk::gui
