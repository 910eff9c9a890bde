#include "gui/panels/code_lines.hpp"

#include <algorithm>

#include "gui/model/editing/editor.hpp"
#include "gui/model/session/breakpoints.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

// By rows as they are drawn, so that it goes through the parts of a wrapped line.
void move_by_rows(Editor& editor, CaretState& caret, s64 by, bool selecting) {
    TextBuffer& buffer = editor.document()->buffer;
    const SourceModel& model = editor.shown().model;
    const std::vector<SourceRow> rows = source_rows(model, caret.columns);
    const auto line_of = [&](std::size_t row) { return model.file->lines[rows[row].line - 1]; };
    const TextPlace from = buffer.place_of(buffer.cursor());
    const std::size_t row = row_holding(rows, from);
    caret.goal_column = caret.goal_column.value_or(column_in_row(rows[row], line_of(row), from.byte));
    caret.moved = true;
    s64 wanted = static_cast<s64>(row) + by;
    const auto exists = [&] { return wanted >= 0 && wanted < std::ssize(rows); };
    const auto holds_only_a_mark = [](const SourceRow& which) { return !which.first && which.begin == which.end; };
    if (exists() && holds_only_a_mark(rows[static_cast<std::size_t>(wanted)])) wanted += by > 0 ? 1 : -1;
    if (!exists()) return buffer.move(by < 0 ? Motion::text_start : Motion::text_end, selecting);
    const auto to = static_cast<std::size_t>(wanted);
    buffer.move_to(buffer.offset_of(place_in_row(rows, to, line_of(to), *caret.goal_column)), selecting);
}

void note_caret_moved(CaretState& caret) {
    caret.moved = true;
    caret.goal_column.reset();
}

void use_editor_key(Canvas& canvas, std::string_view key, Editor& editor, CaretState& caret, Commands& commands) {
    TextBuffer& buffer = editor.document()->buffer;
    const auto strip = [&key](std::string_view modifier) {
        return key.starts_with(modifier) && (key.remove_prefix(modifier.size()), true);
    };
    const bool ctrl = strip("Ctrl+");
    const bool shift = strip("Shift+");
    const s64 rows = key.starts_with("Page") ? caret.rows_in_sight : 1;
    if (key == "Up" || key == "PageUp") return move_by_rows(editor, caret, -rows, shift);
    if (key == "Down" || key == "PageDown") return move_by_rows(editor, caret, rows, shift);
    // A letter is a command only with Ctrl.
    const auto is = [&](std::string_view name) {
        const bool pressed = key == name && (ctrl || name.size() > 1);
        if (pressed) note_caret_moved(caret);
        return pressed;
    };
    if (is("Left")) buffer.move(ctrl ? Motion::word_left : Motion::left, shift);
    if (is("Right")) buffer.move(ctrl ? Motion::word_right : Motion::right, shift);
    if (is("Home")) buffer.move(ctrl ? Motion::text_start : Motion::line_start, shift);
    if (is("End")) buffer.move(ctrl ? Motion::text_end : Motion::line_end, shift);
    if (is("A")) buffer.select_all();
    if (is("F")) buffer.select_next_match();
    if (is("Backspace")) buffer.erase(ctrl ? Motion::word_left : Motion::left);
    if (is("Delete")) buffer.erase(ctrl ? Motion::word_right : Motion::right);
    if (!ctrl && is("Enter")) buffer.new_line();
    if (is("Tab")) shift ? buffer.outdent() : buffer.indent();
    if (is("/")) buffer.toggle_comment();
    if (is("Y") || is("Z")) key == "Z" && !shift ? buffer.undo() : buffer.redo();
    if (is("X") || is("C")) {
        if (buffer.selection().empty()) buffer.select_lines();
        canvas.set_clipboard(std::string(buffer.selection()));
        if (key == "X" && !buffer.selection().empty()) buffer.erase(Motion::left);
    }
    if (const std::string pasted = is("V") ? canvas.clipboard() : ""; !pasted.empty())
        buffer.paste(decode_text(pasted));
    if (is("B")) commands.push_back(breakpoint_toggle(editor.shown(), buffer.place_of(buffer.cursor()).line));
}

void open_at_current_line(Editor& editor, CaretState& caret, Commands& commands) {
    const EditedSource& source = editor.shown();
    const u32 line = source.errors.empty() ? source.model.line : source.errors.front().where.line;
    TextBuffer& buffer = editor.document()->buffer;
    if (line != 0 || buffer.cursor() == 0) {
        buffer.move_to(buffer.offset_of({line != 0 ? line : std::max(1U, source.model.line_in_sight), 0}));
        buffer.move(Motion::line_start);
    }
    editor.open(commands);
    caret.moved = true;
}

}  // namespace

void read_editor_keys(Canvas& canvas, Rect panel, Editor& editor, CaretState& caret, Commands& commands) {
    const bool clicked_elsewhere = canvas.input.clicks > 0 && !panel.contains(canvas.pointer());
    if (editor.focused() && (clicked_elsewhere || canvas.field_active())) editor.lose_focus();
    if (editor.document() == nullptr || canvas.field_active()) return;
    if (editor.focused() && canvas.menu_open()) return;
    if (canvas.take_key("Ctrl+S")) editor.save(commands);
    if (canvas.take_key("Ctrl+R")) editor.revert(commands);
    if (canvas.take_key("Ctrl+Enter")) editor.run(commands);
    if (editor.focused() && (canvas.take_key("Esc") || canvas.take_key("Ctrl+E"))) return editor.close(commands);
    if (!editor.focused() && canvas.take_key("Ctrl+E")) {
        open_at_current_line(editor, caret, commands);
        canvas.focus("");
    }
    if (!editor.focused()) return;
    canvas.hold_keyboard();
    for (const std::string& key : canvas.input.keys) use_editor_key(canvas, key, editor, caret, commands);
    for (std::string_view rest = canvas.input.typed; !rest.empty();) {
        const auto size =
            static_cast<std::size_t>(std::find_if_not(rest.begin() + 1, rest.end(), is_continuation) - rest.begin());
        editor.document()->buffer.type(rest.substr(0, size));
        rest.remove_prefix(size);
        note_caret_moved(caret);
    }
    if (caret.moved) canvas.wake_in(0);
}

void read_editor_pointer(Canvas& canvas, Rect text, Editor& editor, CaretState& caret, Commands& commands,
                         FunctionRef<TextPlace(Point)> place_at) {
    if (editor.document() == nullptr) return;
    TextBuffer& buffer = editor.document()->buffer;
    caret.dragging = caret.dragging && canvas.input.button_down;
    const int clicks = canvas.hovering_text(text) ? canvas.input.clicks : 0;
    if (clicks == 0 && !(caret.dragging && canvas.input.dragging)) return;

    // The first click lays the panel out anew, under the pointer: what follows it keeps to the place that it chose.
    const bool opens = !editor.focused();
    if (clicks <= 1)
        buffer.move_to(buffer.offset_of(place_at(canvas.pointer())), clicks == 0 || (!opens && canvas.input.shift));
    if (clicks == 2) buffer.select_word();
    if (clicks >= 3) buffer.select_lines();
    if (clicks > 0) caret.dragging = clicks == 1 && !opens;
    editor.open(commands);
    note_caret_moved(caret);
}

Command breakpoint_toggle(const EditedSource& source, u32 line) {
    const u32 as_run = source.since_run.backwards(line);
    if (as_run != 0) return ToggleBreakpoint{SourceLine{source.model.file_name, as_run}};
    return [](Session& session) { session.notice = "That line is new, and has not run yet."; };
}

}  // namespace warpchalk::gui
