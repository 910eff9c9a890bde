#include "gui/model/base/text_buffer.hpp"

#include "gui/model/base/line_changes.hpp"
#include "sim/base/text.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::gui {
namespace {

enum class LetterKind : u8 { space, line_break, word, sign };

LetterKind kind_of_letter(char letter) {
    if (letter == '\n') return LetterKind::line_break;
    if (letter == ' ' || letter == '\t') return LetterKind::space;
    const bool alphabetic = (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
    const bool in_word = alphabetic || (letter >= '0' && letter <= '9') || letter == '_' || (letter & 0x80) != 0;
    return in_word ? LetterKind::word : LetterKind::sign;
}

std::size_t run_begin(std::string_view text, std::size_t at, LetterKind kind) {
    while (at > 0 && kind_of_letter(text[at - 1]) == kind) --at;
    return at;
}

std::size_t run_end(std::string_view text, std::size_t at, LetterKind kind) {
    while (at < text.size() && kind_of_letter(text[at]) == kind) ++at;
    return at;
}

std::size_t character_begin(std::string_view text, std::size_t at) {
    while (at > 0 && at < text.size() && is_continuation(text[at])) --at;
    return at;
}

// Of the brace that is still open at the end of the text, not counting those in comments and strings.
std::size_t open_brace(std::string_view text) {
    std::vector<std::size_t> open;
    for (const inspect::Token& token : inspect::c_tokens(text)) {
        if (token.text == "{") open.push_back(static_cast<std::size_t>(token.text.data() - text.data()));
        if (token.text == "}" && !open.empty()) open.pop_back();
    }
    return open.empty() ? std::string_view::npos : open.back();
}

// A head such as `void f(int a,\n int b) {` starts on the line of its opening parenthesis.
std::size_t head_begin(std::string_view text, std::size_t brace) {
    std::size_t at = run_begin(text, brace, LetterKind::space);
    if (at == 0 || text[at - 1] != ')') return brace;
    for (int depth = 0; at-- > 0;) {
        depth += (text[at] == ')' ? 1 : 0) - (text[at] == '(' ? 1 : 0);
        if (depth == 0) return at;
    }
    return brace;
}

}  // namespace

std::string_view TextBuffer::selection() const {
    return std::string_view(text_).substr(selection_begin(), selection_end() - selection_begin());
}

std::size_t TextBuffer::line_begin(std::size_t offset) const {
    return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
}

std::size_t TextBuffer::line_end(std::size_t offset) const {
    return std::min(text_.find('\n', offset), text_.size());
}

std::string_view TextBuffer::indentation_at(std::size_t offset) const {
    const std::size_t begin = line_begin(offset);
    return std::string_view(text_).substr(begin, run_end(text_, begin, LetterKind::space) - begin);
}

// As the file has it after its first brace that indents anything.
std::string TextBuffer::one_level() const {
    for (std::size_t at = text_.find("{\n"); at != std::string::npos; at = text_.find("{\n", at + 1)) {
        const std::string_view outer = indentation_at(head_begin(text_, at));
        const std::string_view inner = indentation_at(at + 2);
        if (inner.size() > outer.size()) return std::string(inner.substr(outer.size()));
    }
    return "  ";
}

TextPlace TextBuffer::place_of(std::size_t offset) const {
    const auto breaks = std::ranges::count(std::string_view(text_).substr(0, offset), '\n');
    return {static_cast<u32>(breaks + 1), static_cast<u32>(offset - line_begin(offset))};
}

std::size_t TextBuffer::offset_of(TextPlace place) const {
    std::size_t begin = 0;
    for (u32 line = 1; line < place.line && line_end(begin) < text_.size(); ++line) begin = line_end(begin) + 1;
    return character_begin(text_, std::min(begin + place.byte, line_end(begin)));
}

std::size_t TextBuffer::reached_by(Motion motion) const {
    std::size_t at = cursor_;
    switch (motion) {
        case Motion::left:
            return at == 0 ? 0 : character_begin(text_, at - 1);
        case Motion::right:
            while (at < text_.size() && (at == cursor_ || is_continuation(text_[at]))) ++at;
            return at;
        case Motion::word_left:
            if (at == line_begin(at)) return reached_by(Motion::left);
            at = run_begin(text_, at, LetterKind::space);
            return at == line_begin(at) ? at : run_begin(text_, at, kind_of_letter(text_[at - 1]));
        case Motion::word_right:
            if (at == line_end(at)) return reached_by(Motion::right);
            at = run_end(text_, at, LetterKind::space);
            return at == line_end(at) ? at : run_end(text_, at, kind_of_letter(text_[at]));
        case Motion::line_start: {
            const std::size_t code = line_begin(at) + indentation_at(at).size();
            return at == code ? line_begin(at) : code;
        }
        case Motion::line_end:
            return line_end(at);
        case Motion::text_start:
            return 0;
        case Motion::text_end:
            break;
    }
    return text_.size();
}

void TextBuffer::move_to(std::size_t offset, bool selecting) {
    cursor_ = character_begin(text_, std::min(offset, text_.size()));
    if (!selecting) anchor_ = cursor_;
    open_group_ = Grouping::alone;
}

void TextBuffer::move(Motion motion, bool selecting) {
    const bool leaves_selection = !selecting && cursor_ != anchor_;
    if (leaves_selection && motion == Motion::left) return move_to(selection_begin());
    if (leaves_selection && motion == Motion::right) return move_to(selection_end());
    move_to(reached_by(motion), selecting);
}

void TextBuffer::select_all() {
    move_to(0);
    move_to(text_.size(), true);
}

void TextBuffer::select_word() {
    const std::size_t at = cursor_;
    move_to(run_begin(text_, at, LetterKind::word));
    move_to(run_end(text_, at, LetterKind::word), true);
}

void TextBuffer::select_lines() {
    const std::size_t end = line_end(selection_end() - (cursor_ != anchor_ ? 1 : 0)) + 1;
    move_to(line_begin(selection_begin()));
    move_to(end, true);
}

void TextBuffer::select_next_match() {
    if (cursor_ == anchor_) return select_word();
    const std::string sought(selection());
    std::size_t at = text_.find(sought, selection_end());
    if (at == std::string::npos) at = text_.find(sought);
    move_to(at);
    move_to(at + sought.size(), true);
}

void TextBuffer::replace(std::size_t begin, std::size_t end, std::string_view text, Grouping grouping) {
    Change change{begin, text_.substr(begin, end - begin), std::string(text), cursor_, anchor_};
    if (change.removed == change.inserted) return move_to(end);
    text_.replace(begin, end - begin, change.inserted);
    ++version_;
    undone_.clear();
    const bool joins = grouping != Grouping::alone && grouping == open_group_;
    move_to(begin + change.inserted.size());
    open_group_ = grouping;
    if (!joins) {
        done_.push_back(std::move(change));
    } else if (Change& last = done_.back(); grouping == Grouping::typing) {
        last.inserted += change.inserted;
    } else {
        last.removed.insert(begin < last.at ? 0 : last.removed.size(), change.removed);
        last.at = begin;
    }
}

void TextBuffer::type(std::string_view letters) {
    const std::size_t begin = selection_begin();
    if (letters == "}" && run_begin(text_, begin, LetterKind::space) == line_begin(begin)) {
        const std::size_t brace = open_brace(std::string_view(text_).substr(0, begin));
        if (brace != std::string::npos) {
            return replace(line_begin(begin), selection_end(),
                           std::string(indentation_at(head_begin(text_, brace))) + "}");
        }
    }
    if (letters == " " && begin > 0 && text_[begin - 1] != ' ') open_group_ = Grouping::alone;
    replace(begin, selection_end(), letters, Grouping::typing);
}

void TextBuffer::paste(std::string_view text) {
    std::string plain(text);
    std::erase_if(plain, [](char letter) { return static_cast<u8>(letter) < ' ' && letter != '\n' && letter != '\t'; });
    if (!plain.empty()) replace(selection_begin(), selection_end(), plain);
}

void TextBuffer::new_line() {
    const std::size_t begin = run_begin(text_, selection_begin(), LetterKind::space);
    const std::size_t end = run_end(text_, selection_end(), LetterKind::space);
    const bool opens = begin > 0 && text_[begin - 1] == '{';
    const std::string outer = "\n" + std::string(indentation_at(opens ? head_begin(text_, begin - 1) : begin));
    const std::string inner = opens ? outer + one_level() : outer;
    const bool closes = opens && end < text_.size() && text_[end] == '}';
    replace(begin, end, closes ? inner + outer : inner);
    move_to(begin + inner.size());
}

void TextBuffer::erase(Motion motion) {
    if (cursor_ != anchor_) return replace(selection_begin(), selection_end(), "");
    std::size_t other = reached_by(motion);
    const std::size_t column = cursor_ - line_begin(cursor_);
    if (motion == Motion::left && column > 0 && column <= indentation_at(cursor_).size())
        other = cursor_ - ((column - 1) % one_level().size() + 1);
    replace(std::min(cursor_, other), std::max(cursor_, other), "", Grouping::erasing);
}

template <typename Rewrite>
void TextBuffer::rewrite_lines(Rewrite rewrite) {
    const bool selected = cursor_ != anchor_;
    const std::size_t from_end = text_.size() - cursor_;
    const std::size_t begin = line_begin(selection_begin());
    const std::size_t end = line_end(selection_end() - (selected ? 1 : 0));
    const std::vector<std::string_view> old = split_lines(std::string_view(text_).substr(begin, end - begin));
    std::vector<std::string> lines(old.begin(), old.end());
    rewrite(lines);
    std::string text;
    for (const std::string& line : lines) text += line + '\n';
    text.pop_back();
    replace(begin, end, text);
    if (!selected) return move_to(std::max(begin, text_.size() - std::min(from_end, text_.size())));
    anchor_ = begin;
}

void TextBuffer::indent() {
    const std::string level = one_level();
    if (cursor_ == anchor_) return replace(cursor_, cursor_, level);
    rewrite_lines([&](std::vector<std::string>& lines) {
        for (std::string& line : lines) line.insert(0, line.empty() ? "" : level);
    });
}

void TextBuffer::outdent() {
    const std::size_t level = one_level().size();
    rewrite_lines([&](std::vector<std::string>& lines) {
        for (std::string& line : lines) line.erase(0, std::min(level, run_end(line, 0, LetterKind::space)));
    });
}

void TextBuffer::toggle_comment() {
    rewrite_lines([](std::vector<std::string>& lines) {
        std::size_t margin = std::string::npos;
        bool commented = true;
        for (const std::string& line : lines) {
            const std::size_t code = line.find_first_not_of(" \t");
            margin = std::min(margin, code);
            commented = commented && (code == std::string::npos || line.compare(code, 2, "//") == 0);
        }
        for (std::string& line : lines) {
            const std::size_t code = line.find_first_not_of(" \t");
            if (code == std::string::npos) continue;
            if (commented) line.erase(code, line.compare(code, 3, "// ") == 0 ? 3 : 2);
            if (!commented) line.insert(margin, "// ");
        }
    });
}

void TextBuffer::replace_all(const std::string& text) {
    if (text == text_) return;
    TextPlace place = place_of(cursor_);
    if (const u32 line = LineChanges(text_, text).forwards(place.line); line != 0) place.line = line;
    // Only what differs goes into the history: another editor may hand over the whole text at every key.
    const auto [old_rest, new_rest] = std::ranges::mismatch(text_, text);
    const auto [old_end, new_end] =
        std::mismatch(text_.rbegin(), std::reverse_iterator(old_rest), text.rbegin(), std::reverse_iterator(new_rest));
    const auto begin = static_cast<std::size_t>(old_rest - text_.begin());
    replace(begin, static_cast<std::size_t>(old_end.base() - text_.begin()), {new_rest, new_end.base()});
    move_to(offset_of(place));
}

void TextBuffer::undo() {
    if (done_.empty()) return;
    const Change& change = undone_.emplace_back(std::move(done_.back()));
    done_.pop_back();
    text_.replace(change.at, change.inserted.size(), change.removed);
    ++version_;
    move_to(change.anchor);
    move_to(change.cursor, true);
}

void TextBuffer::redo() {
    if (undone_.empty()) return;
    const Change& change = done_.emplace_back(std::move(undone_.back()));
    undone_.pop_back();
    text_.replace(change.at, change.removed.size(), change.inserted);
    ++version_;
    move_to(change.at + change.inserted.size());
}

}  // namespace warpchalk::gui
