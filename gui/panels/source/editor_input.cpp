#include "gui/panels/source/editor_input.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <utility>

#include "gui/model/editing/caret.hpp"
#include "gui/model/session/breakpoints.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

class EditorKeys {
public:
    EditorKeys(Editor& editor, CaretState& caret, Commands& commands)
        : editor_(editor), buffer_(editor.document()->buffer), caret_(caret), commands_(commands) {}

    void read() {
        if (!ImGui::GetIO().KeyAlt) {
            move_caret();
            change_text();
            use_clipboard();
            if (with_ctrl(ImGuiKey_B))
                commands_.push_back(breakpoint_toggle(editor_.shown(), buffer_.place_of(buffer_.cursor()).line));
        }
        for (const ImWchar letter : ImGui::GetIO().InputQueueCharacters) {
            if (letter < ' ' || letter == 0x7f) continue;
            std::array<char, 5> utf8{};
            ImTextCharToUtf8(utf8.data(), letter);
            buffer_.type(utf8.data());
            note_key();
        }
    }

private:
    void note_key() {
        caret_.moved = true;
        caret_.goal_column.reset();
    }

    bool pressed(ImGuiKey key) {
        if (!ImGui::IsKeyPressed(key)) return false;
        note_key();
        return true;
    }

    bool with_ctrl(ImGuiKey key) { return ctrl_ && pressed(key); }

    // By rows as they are drawn, so that it goes through the parts of a wrapped line.
    void move_by_rows(ImGuiKey key, s64 by) {
        const std::optional<u32> goal = caret_.goal_column;
        if (!pressed(key)) return;
        const SourceModel& model = editor_.shown().model;
        const std::vector<SourceRow> rows = source_rows(model, caret_.columns);
        const auto line_of = [&](std::size_t row) { return model.file->lines[rows[row].line - 1]; };
        const TextPlace from = buffer_.place_of(buffer_.cursor());
        const std::size_t row = row_holding(rows, from);
        caret_.goal_column = goal.value_or(column_in_row(rows[row], line_of(row), from.byte));
        s64 wanted = static_cast<s64>(row) + by;
        const auto exists = [&] { return wanted >= 0 && wanted < std::ssize(rows); };
        const auto holds_only_a_mark = [](const SourceRow& which) { return !which.first && which.begin == which.end; };
        if (exists() && holds_only_a_mark(rows[static_cast<std::size_t>(wanted)])) wanted += by > 0 ? 1 : -1;
        if (!exists()) return buffer_.move(by < 0 ? Motion::text_start : Motion::text_end, shift_);
        const auto to = static_cast<std::size_t>(wanted);
        buffer_.move_to(buffer_.offset_of(place_in_row(rows, to, line_of(to), *caret_.goal_column)), shift_);
    }

    void move_caret() {
        if (pressed(ImGuiKey_LeftArrow)) buffer_.move(ctrl_ ? Motion::word_left : Motion::left, shift_);
        if (pressed(ImGuiKey_RightArrow)) buffer_.move(ctrl_ ? Motion::word_right : Motion::right, shift_);
        if (pressed(ImGuiKey_Home)) buffer_.move(ctrl_ ? Motion::text_start : Motion::line_start, shift_);
        if (pressed(ImGuiKey_End)) buffer_.move(ctrl_ ? Motion::text_end : Motion::line_end, shift_);
        move_by_rows(ImGuiKey_UpArrow, -1);
        move_by_rows(ImGuiKey_DownArrow, 1);
        move_by_rows(ImGuiKey_PageUp, -s64{caret_.rows_in_sight});
        move_by_rows(ImGuiKey_PageDown, caret_.rows_in_sight);
        if (with_ctrl(ImGuiKey_A)) buffer_.select_all();
        if (with_ctrl(ImGuiKey_F)) buffer_.select_next_match();
    }

    void change_text() {
        if (pressed(ImGuiKey_Backspace)) buffer_.erase(ctrl_ ? Motion::word_left : Motion::left);
        if (pressed(ImGuiKey_Delete)) buffer_.erase(ctrl_ ? Motion::word_right : Motion::right);
        if (!ctrl_ && (pressed(ImGuiKey_Enter) || pressed(ImGuiKey_KeypadEnter))) buffer_.new_line();
        if (!shift_ && pressed(ImGuiKey_Tab)) buffer_.indent();
        if (shift_ && pressed(ImGuiKey_Tab)) buffer_.outdent();
        if (with_ctrl(ImGuiKey_Slash) || with_ctrl(ImGuiKey_KeypadDivide)) buffer_.toggle_comment();
        if (!shift_ && with_ctrl(ImGuiKey_Z)) buffer_.undo();
        if (with_ctrl(ImGuiKey_Y) || (shift_ && with_ctrl(ImGuiKey_Z))) buffer_.redo();
    }

    // With nothing selected, the line is meant.
    void use_clipboard() {
        const bool cut = with_ctrl(ImGuiKey_X);
        if (cut || with_ctrl(ImGuiKey_C)) {
            if (buffer_.selection().empty()) buffer_.select_lines();
            ImGui::SetClipboardText(std::string(buffer_.selection()).c_str());
            if (cut && !buffer_.selection().empty()) buffer_.erase(Motion::left);
        }
        const char* pasted = with_ctrl(ImGuiKey_V) ? ImGui::GetClipboardText() : nullptr;
        if (pasted != nullptr) buffer_.paste(decode_text(pasted));
    }

    Editor& editor_;
    TextBuffer& buffer_;
    CaretState& caret_;
    Commands& commands_;
    bool ctrl_ = ImGui::GetIO().KeyCtrl;
    bool shift_ = ImGui::GetIO().KeyShift;
};

bool a_field_has_the_keyboard() {
    return ImGui::GetInputTextState(ImGui::GetActiveID()) != nullptr;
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

bool is_ctrl_e_pressed() {
    return ImGui::GetIO().KeyCtrl && ImGui::IsKeyPressed(ImGuiKey_E);
}

void read_editor_keys(Canvas& canvas, Rect panel, Editor& editor, CaretState& caret, Commands& commands) {
    const bool clicked_elsewhere = ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !panel.contains(canvas.pointer());
    if (editor.focused() && (clicked_elsewhere || a_field_has_the_keyboard())) editor.lose_focus();
    if (editor.document() == nullptr || a_field_has_the_keyboard()) return;
    if (editor.focused() && ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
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
    // With this, ImGui keeps letters and other keys in frames of their own, and so in their order.
    ImGui::GetCurrentContext()->PlatformImeData.WantTextInput = true;
    EditorKeys(editor, caret, commands).read();
    if (caret.moved) canvas.wake_in(0);
}

void read_editor_pointer(Canvas& canvas, Rect text, Editor& editor, CaretState& caret, Commands& commands,
                         FunctionRef<TextPlace(Point)> place_at) {
    if (editor.document() == nullptr) return;
    TextBuffer& buffer = editor.document()->buffer;
    const bool hovering = canvas.hovering(text) && !ImGui::IsAnyItemHovered();
    if (hovering) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
    caret.dragging = caret.dragging && ImGui::IsMouseDown(ImGuiMouseButton_Left);
    const int clicks = hovering ? ImGui::GetMouseClickedCount(ImGuiMouseButton_Left) : 0;
    if (clicks == 0 && !(caret.dragging && ImGui::IsMouseDragging(ImGuiMouseButton_Left))) return;

    // The first click lays the panel out anew, under the pointer: what follows it keeps to the place that it chose.
    const bool opens = !editor.focused();
    if (clicks <= 1)
        buffer.move_to(buffer.offset_of(place_at(canvas.pointer())),
                       clicks == 0 || (!opens && ImGui::GetIO().KeyShift));
    if (clicks == 2) buffer.select_word();
    if (clicks >= 3) buffer.select_lines();
    if (clicks > 0) caret.dragging = clicks == 1 && !opens;
    editor.open(commands);
    caret.moved = true;
    caret.goal_column.reset();
}

Command breakpoint_toggle(const EditedSource& source, u32 line) {
    const u32 as_run = source.since_run.backwards(line);
    if (as_run != 0) return ToggleBreakpoint{SourceLine{source.model.file_name, as_run}};
    return [](Session& session) { session.notice = "That line is new, and has not run yet."; };
}

}  // namespace warpchalk::gui
