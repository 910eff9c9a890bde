// The lines of the source panel, with their numbers, marks, errors and caret, and the input that edits them.
#pragma once

#include "gui/model/editing/editor.hpp"
#include "gui/panels/scene.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::gui {

inline constexpr float roomy_code_row = 24;

// It scrolls in any window, so no time is spent on making it fit.
bool is_long(const SourceModel& model);

struct CodeLayout {
    // Unless it is `steady`, the type is the largest that breaks no line. A long file gets room for a scroll bar.
    CodeLayout(const Canvas& canvas, const SourceModel& model, float width, bool steady);

    TextStyle style;
    float column = 0;
    float gutter = 0;
    u32 columns = 0;
    std::vector<SourceRow> rows;
};

// It lasts from frame to frame.
struct CaretState {
    bool moved = false;  // Scroll it into sight.
    bool dragging = false;
    u32 columns = 0;  // These three are of the last frame.
    std::size_t bands = 0;
    u32 rows_in_sight = 1;
    std::string revealed;  // What was last scrolled into sight: the same is not scrolled to again.
    int frames_revealing = 0;
    std::optional<u32> goal_column;  // Of a run of moves up and down.
};

// A shell that has a text editor of its own keeps this with the surface. While source is edited, that editor takes
// the place of our lines and caret.
struct ShellEditor {
    std::function<void(Editor&, Commands&)> hear;  // Each frame, between two updates of the editor.
    std::function<void(Canvas&, Rect, Editor&)> place;
};

Colour token_colour(const Theme& theme, inspect::TokenKind kind);

struct CodeLines {
    const EditedSource& source;
    Editor* editor = nullptr;  // Null in a picture.
    CaretState& caret;
    bool steady = false;
};

void draw_code_lines(Canvas& canvas, Rect rect, const CodeLines& lines, const Frame& frame);

// A click outside `panel` gives the keyboard back to the window.
void read_editor_keys(Canvas& canvas, Rect panel, Editor& editor, CaretState& caret, Commands& commands);
// Within the scrolling area that holds `text`.
void read_editor_pointer(Canvas& canvas, Rect text, Editor& editor, CaretState& caret, Commands& commands,
                         FunctionRef<TextPlace(Point)> place_at);

// `line` is as it is shown, which edits may have moved.
Command breakpoint_toggle(const EditedSource& source, u32 line);

}  // namespace warpchalk::gui
