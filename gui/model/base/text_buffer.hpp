// The text being edited, with its selection and its history. Places are byte offsets into UTF-8.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

enum class Motion : u8 { left, right, word_left, word_right, line_start, line_end, text_start, text_end };

struct TextPlace {
    u32 line = 1;
    u32 byte = 0;  // Within the line.
    auto operator<=>(const TextPlace&) const = default;
};

class TextBuffer {
public:
    explicit TextBuffer(std::string text = {}) : text_(std::move(text)) {}

    const std::string& text() const { return text_; }
    // Rises with every change of the text.
    u64 version() const { return version_; }
    std::size_t cursor() const { return cursor_; }
    std::size_t selection_begin() const { return std::min(cursor_, anchor_); }
    std::size_t selection_end() const { return std::max(cursor_, anchor_); }
    std::string_view selection() const;

    TextPlace place_of(std::size_t offset) const;
    // The nearest that exists.
    std::size_t offset_of(TextPlace place) const;

    void move_to(std::size_t offset, bool selecting = false);
    void move(Motion motion, bool selecting = false);
    void select_all();
    void select_word();
    // Widens the selection to whole lines.
    void select_lines();
    // Selects the next occurrence of what is selected, going round at the end.
    void select_next_match();

    // A closing brace that starts its line goes under the line that opened it.
    void type(std::string_view letters);
    void paste(std::string_view text);
    // Indented as the line before, and one more after an opening brace.
    void new_line();
    // The selection if there is one, and otherwise as far as the motion goes.
    void erase(Motion motion);
    void indent();
    void outdent();
    void toggle_comment();
    // One change that can be undone. The cursor stays with its line.
    void replace_all(const std::string& text);

    // A word that was typed, or a run of deletions, is one change.
    void undo();
    void redo();

private:
    enum class Grouping : u8 { alone, typing, erasing };

    struct Change {
        std::size_t at = 0;
        std::string removed;
        std::string inserted;
        std::size_t cursor = 0;  // This and the anchor: before it.
        std::size_t anchor = 0;
    };

    void replace(std::size_t begin, std::size_t end, std::string_view text, Grouping grouping = Grouping::alone);
    template <typename Rewrite>
    void rewrite_lines(Rewrite rewrite);
    std::size_t reached_by(Motion motion) const;
    std::size_t line_begin(std::size_t offset) const;
    std::size_t line_end(std::size_t offset) const;
    std::string_view indentation_at(std::size_t offset) const;
    std::string one_level() const;

    std::string text_;
    std::size_t cursor_ = 0;
    std::size_t anchor_ = 0;
    u64 version_ = 0;
    std::vector<Change> done_;
    std::vector<Change> undone_;
    Grouping open_group_ = Grouping::alone;
};

}  // namespace warpchalk::gui
