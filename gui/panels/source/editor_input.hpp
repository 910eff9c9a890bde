// The keyboard, the pointer and the clipboard, as an editor takes them.
#pragma once

#include "gui/panels/source/code_lines.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::gui {

bool is_ctrl_e_pressed();
// A click outside `panel` gives the keyboard back to the window.
void read_editor_keys(Canvas& canvas, Rect panel, Editor& editor, CaretState& caret, Commands& commands);
// Within the scrolling area that holds `text`.
void read_editor_pointer(Canvas& canvas, Rect text, Editor& editor, CaretState& caret, Commands& commands,
                         FunctionRef<TextPlace(Point)> place_at);

// `line` is as it is shown, which edits may have moved.
Command breakpoint_toggle(const EditedSource& source, u32 line);

}  // namespace warpchalk::gui
