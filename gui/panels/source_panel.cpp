#include "gui/panels/panels.hpp"

#include "gui/draw/marked_text.hpp"
#include "gui/panels/code_lines.hpp"

namespace warpchalk::gui {
namespace {

constexpr float source_title_height = 34;

// What the scene holds of the panel.
struct SourceScene {
    std::shared_ptr<const SourceModel> model;
    SourceChoice choice;
    PtxListing ptx;
    bool present = false;
};

// What the window keeps of it.
struct SourceState {
    Editor editor;
    CaretState caret;
};

void toggle_ptx(Session& session) {
    bool& shown = session.source.ptx;
    shown = !shown;
}

Command show_file(std::string name) {
    return [name = std::move(name)](Session& session) { session.source.file = name; };
}

void draw_file_picker(Canvas& canvas, Rect row, const SourceModel& model, Editor* editor, Commands& commands) {
    const TextStyle style = canvas.theme.note().sized(12.5F);
    const float width = canvas.text_in({row.x, row.y, row.w - 16, row.h}, model.file_name, style);
    if (model.file_names.size() < 2) return;
    const Point tip{row.x + width + 10, row.centre().y + 3};
    canvas.triangle(tip, {tip.x - 4, tip.y - 5}, {tip.x + 4, tip.y - 5}, style.colour);
    const Rect anchor{row.x, row.y, width + 16, row.h};
    std::vector<MenuItem> items{{"The file that is running", !model.pinned}};
    for (const std::string& name : model.file_names) items.push_back({name, model.pinned && name == model.file_name});
    if (const auto picked = canvas.menu(anchor, "files", canvas.touch(anchor, "file").clicked, items)) {
        if (editor != nullptr) editor->lose_focus();
        commands.push_back(show_file(*picked == 0 ? "" : model.file_names[*picked - 1]));
    }
}

void draw_source_title(Canvas& canvas, Rect row, const SourceScene& scene, const SourceModel& model, Editor* editor,
                       Commands& commands) {
    row.cut_left(heading(canvas, row, model.title), 12);
    if (editor != nullptr && (editor->focused() || scene.choice.editing)) {
        if (small_button(canvas, row, "done", "Done", "Stop editing (Esc)", true)) editor->close(commands);
    } else if (editor != nullptr && editor->document() != nullptr && !scene.present) {
        if (small_button(canvas, row, "edit", "Edit", "Or click the text (Ctrl+E)")) {
            editor->open(commands);
            canvas.focus("");
        }
    }
    if (editor != nullptr && !scene.present &&
        small_button(canvas, row, "ptx", "PTX", "Show what the compiler made of it (x)", scene.choice.ptx)) {
        commands.emplace_back(toggle_ptx);
    }
    draw_file_picker(canvas, row, model, editor, commands);
}

void draw_editor_status(Canvas& canvas, Rect& panel, const EditorStatus& status, Editor& editor, Commands& commands) {
    if (status.text.empty()) return;
    const Theme& theme = canvas.theme;
    const TextStyle style = theme.note().sized(13).in(status.alarming ? theme.bad : theme.muted);
    float buttons = 0;
    for (const std::string& label : {status.save, status.revert, status.run, status.undo, status.swap})
        if (!label.empty()) buttons += canvas.width(label, style.sized(12.5F)) + 22;
    const float words = prose_height(canvas, status.text, style, panel.w - 2 * panel_padding - buttons);
    Rect row = panel.cut_bottom(std::clamp(words, 24.0F, std::max(24.0F, panel.h * 0.4F)), 4).inset(panel_padding, 0);
    // In a browser, Ctrl+R reloads the page.
    const std::string revert_key = canvas.kept<ShellEditor>().place ? "" : "Ctrl+R. ";
    if (small_button(canvas, row, "revert", status.revert, revert_key + "Ctrl+Z brings your edits back."))
        editor.revert(commands);
    if (small_button(canvas, row, "save", status.save, "Write the file (Ctrl+S)")) editor.save(commands);
    if (small_button(canvas, row, "run", status.run, "Run it as it now is (Ctrl+Enter)", true)) editor.run(commands);
    if (small_button(canvas, row, "undo", status.undo, "Bring your edits back")) editor.document()->buffer.undo();
    if (small_button(canvas, row, "swap", status.swap, "Nothing that you typed is lost", true))
        editor.swap_version(commands);
    if (words > row.h && canvas.hovering(row)) canvas.tooltip(read_prose(status.text).text);
    Rect text = row.with_height(std::min(words, row.h));
    canvas.clipped(row, [&] { draw_prose(canvas, text, status.text, style); });
}

float launch_room(const SourceModel& model, float width) {
    return width - (model.launch_number.empty() ? 44.0F : 110.0F);
}

float launch_height(const Canvas& canvas, const SourceModel& model, float width) {
    const TextStyle style = canvas.theme.code();
    return model.launch.empty() ? 0 : paragraph_height(canvas, model.launch, style, launch_room(model, width)) + 12;
}

void draw_launch_line(Canvas& canvas, Rect& panel, const SourceModel& model) {
    const float height = launch_height(canvas, model, panel.w);
    if (height == 0 || height > panel.h / 2) return;
    const Rect box = panel.cut_bottom(height, 6).inset(8, 0);
    canvas.fill(box, canvas.theme.raised, 6);
    canvas.text({box.right() - 8, box.centre().y}, model.launch_number, canvas.theme.note(), Align::right);
    Rect words{box.x + 14, box.y + 6, launch_room(model, panel.w), box.h};
    paragraph(canvas, words, model.launch, canvas.theme.code());
}

bool has_ptx_beside(float width) {
    return width >= 2 * ptx_width;
}

float source_height(const Canvas& canvas, const SourceScene& scene, float width) {
    if (scene.choice.editing || scene.choice.ptx || is_long(*scene.model)) return canvas.bounds().h;
    // Marks come and go as a knob is dragged, and must not move that knob: one spare row is kept for them.
    const CodeLayout layout(canvas, {.file = scene.model->file, .left_out = scene.model->left_out}, width, false);
    const float height = source_title_height + real(layout.rows.size() + 1) * roomy_code_row + 16 +
                         launch_height(canvas, *scene.model, width);
    return height + (scene.model->edits.texts.empty() ? 0.0F : 28.0F);
}

void draw_source(Canvas& canvas, Rect rect, const SourceScene& scene, const Frame& frame) {
    SourceState& state = canvas.kept<SourceState>();
    Editor* editor = frame.live ? &state.editor : nullptr;
    const ShellEditor& shell = canvas.kept<ShellEditor>();
    if (editor != nullptr) {
        if (shell.hear) {
            editor->update(scene.model, canvas.input.now, frame.commands);
            shell.hear(*editor, frame.commands);
        }
        if (const auto wait = editor->update(scene.model, canvas.input.now, frame.commands)) canvas.wake_in(*wait);
        // Present mode brings the source out for editing; under anything else it takes no keys.
        const bool reachable =
            rect.w > 0 ||
            (scene.present && (editor->focused() || std::ranges::count(canvas.input.keys, "Ctrl+E") != 0));
        if (reachable) read_editor_keys(canvas, rect, *editor, state.caret, frame.commands);
        if (!reachable && editor->focused()) editor->close(frame.commands);
    }
    if (rect.w <= 0) return;
    const EditedSource unedited = editor != nullptr ? EditedSource{} : EditedSource{.model = *scene.model};
    const EditedSource& source = editor != nullptr ? editor->shown() : unedited;
    const bool focused = editor != nullptr && editor->focused();

    canvas.fill(rect, canvas.theme.panel, panel_radius);
    if (focused) canvas.outline(rect, canvas.theme.accent, panel_radius);
    Rect title = rect.cut_top(source_title_height - (scene.present ? 8.0F : 0.0F)).inset(panel_padding, 0);
    title.cut_top(scene.present ? 2 : 6);
    draw_source_title(canvas, title, scene, source.model, editor, frame.commands);
    rect.cut_bottom(scene.present ? 2 : 8);
    if (editor != nullptr) draw_editor_status(canvas, rect, source.status, *editor, frame.commands);
    const bool beside = scene.choice.ptx && has_ptx_beside(rect.w);
    if (!scene.present || (rect.h > 230 && !scene.choice.editing && !scene.choice.ptx))
        draw_launch_line(canvas, rect, source.model);
    if (scene.choice.ptx) {
        const Rect pane = beside ? rect.cut_right(ptx_width) : rect.cut_bottom(rect.h / 2, 4);
        draw_ptx(canvas, pane.inset(6, 0), scene.ptx, *scene.model, frame.moved);
    }
    if (source.model.file == nullptr) {
        canvas.text_in(rect, "This run came without its source.", canvas.theme.note(), Align::centre);
        return;
    }
    if (shell.place && editor != nullptr && editor->document() != nullptr && (focused || scene.choice.editing)) {
        shell.place(canvas, rect, *editor);
        state.caret.moved = false;
    } else {
        // A button may have changed the buffer.
        draw_code_lines(canvas, rect,
                        {editor != nullptr ? editor->shown() : source, editor, state.caret, scene.choice.editing},
                        frame);
    }
    // The next frame tells the editor of what was typed in this one.
    if (state.caret.moved || (editor != nullptr && editor->has_news())) canvas.wake_in(0);
}

// A new scene makes the editor look at its files, and comes with new stamps.
void watch_files(const SourceModel& model, Controls& controls) {
    for (const EditableFile& file : model.editable) {
        const auto stamp = [files = model.files, home = file.home] { return stamp_of(*files, home); };
        controls.watchers.emplace_back([stamp, seen = stamp()](Commands& commands) {
            if (stamp() != seen) commands.emplace_back(Latest{"files", [](Session&) {}});
        });
    }
}

void add_editing_keys(const Toolchain& toolchain, Controls& controls) {
    const Command refuse = [](Session& session) {
        session.notice = editable_files(session).empty() ? "This run came without files to edit."
                                                         : "Show the source, and a file of yours in it, to edit it.";
    };
    controls.keys.push_back({"Source", "Edit the source; Esc stops", {{"Ctrl+E", refuse}}});
    controls.keys.push_back(toolchain.is_remote
                                ? KeyRow{"Source", "Download, run now", {}, "Ctrl+S  Ctrl+Enter"}
                                : KeyRow{"Source", "Save, revert, run now", {}, "Ctrl+S  Ctrl+R  Ctrl+Enter"});
    controls.keys.push_back({"Source", "Undo, redo", {}, "Ctrl+Z  Ctrl+Y"});
    controls.keys.push_back({"Source", "Comment out, find the word again", {}, "Ctrl+/  Ctrl+F"});
    controls.keys.push_back({"Source", "Show the PTX", {{"x", toggle_ptx}}});
}

}  // namespace

Panel source_panel(const Session& session, const PointedLine& pointed, Controls& controls) {
    const SourceChoice& choice = session.source;
    const auto source = std::make_shared<const SourceScene>(
        SourceScene{std::make_shared<const SourceModel>(source_model(session, pointed)), choice,
                    choice.ptx ? ptx_listing(session) : PtxListing{}, session.look.present});
    watch_files(*source->model, controls);
    add_editing_keys(session.platform->toolchain, controls);
    if (choice.editing) controls.take_keys(KeyRank::editing, {"Source", "Stop editing", {{"Esc", stop_editing}}});
    controls.tools_menu.add("PTX beside the source", toggle_ptx, choice.ptx);
    return {[source](Canvas& canvas, Rect rect, const Frame& frame) { draw_source(canvas, rect, *source, frame); },
            [source](const Canvas& canvas, float width) { return source_height(canvas, *source, width); }};
}

}  // namespace warpchalk::gui
