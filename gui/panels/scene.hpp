// All that a frame shows. It is prepared from the session on the thread that runs commands, and never changes after.
#pragma once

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

// Where two rows have one key, the higher rank has it.
enum class KeyRank : u8 { window, presenting, editing, tool, question, lecture, course, view };

// One line of the list that `?` shows.
struct KeyRow {
    std::string group;
    std::string meaning;
    std::vector<KeyAction> actions;
    std::string label;  // In place of the actions' keys, which are otherwise spelt out.
    KeyRank rank = KeyRank::window;
};

// Null if the key does nothing. A capital that has no meaning of its own stands for its small letter.
const KeyAction* action_for_key(const std::vector<KeyRow>& rows, const std::string& key);

// Every item but the headings stands for a command.
struct CommandMenu {
    std::vector<MenuItem> items;
    Commands actions;

    void add_heading(std::string label) { add(std::move(label), nullptr); }
    void add(std::string label, Command command, bool ticked = false) {
        items.push_back({std::move(label), ticked, !command});
        actions.push_back(std::move(command));
    }
    void append(const CommandMenu& other) {
        items.insert(items.end(), other.items.begin(), other.items.end());
        actions.insert(actions.end(), other.actions.begin(), other.actions.end());
    }
};

// What the parts of a scene add to. Each list is shown in the order of adding.
struct Controls {
    CommandMenu open_menu;
    CommandMenu run_menu;
    CommandMenu machine_menu;
    CommandMenu tools_menu;
    CommandMenu export_menu;
    std::vector<KeyRow> keys;
    std::vector<Panel> strips;    // At the foot of the stage, in present mode too.
    std::vector<Panel> overlays;  // The last is drawn over the dimmed window, and takes all input.
    // Called twice a second on the drawing thread, even while the window is idle.
    std::vector<std::function<void(Commands&)>> watchers;

    void take_keys(KeyRank rank, KeyRow row) { keys.emplace_back(std::move(row)).rank = rank; }
};

struct Scene {
    // A copy, which keeps the run and the scenario alive. While drawing, read its fields but not its replay.
    Session session;
    Stage stage;
    std::string title;  // Of the window.
    bool bare = false;  // No toolbar and no timeline, for a page that has controls of its own.

    // The left column, from the top. A panel that is empty takes no room.
    Panel source;  // While hidden it is drawn in an empty Rect, so that it can see to its files.
    Panel knobs;
    Panel lesson;
    Panel findings;

    Panel beneath;  // Under the stage.
    Panel timeline;
    Panel footer;  // Of present mode, in place of the timeline.
    Panel cover;   // If set, it has all the room under the toolbar.
    Controls controls;
};

std::shared_ptr<const Scene> prepare_scene(const Session& session);

// Pixels to the design unit in a window of this size.
float scale_for(float width, float height, const Look& look = {});
// Whether a window of this many design units is too small for the desk. At the scale above, none is.
inline bool is_small(Rect window) {
    return window.w < 1100 || window.h < 600;
}
Theme theme_for(const Look& look);

void draw_screen(Canvas& canvas, const Scene& scene, const Frame& frame);
// Along the foot of the window, for a notice or for progress.
Rect status_line(const Canvas& canvas);

}  // namespace warpchalk::gui
