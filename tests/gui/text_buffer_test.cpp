#include "gui/model/base/text_buffer.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <functional>
#include <random>

#include "gui/model/base/line_changes.hpp"
#include "gui/model/editing/editor.hpp"
#include "sim/base/text.hpp"

using namespace warpchalk;
using namespace warpchalk::gui;

namespace {

// '|' is the cursor, and '^' the other end of a selection.
TextBuffer buffer_from(std::string marked) {
    const bool anchor_first = marked.find('^') < marked.find('|');
    const std::size_t cursor = marked.find('|') - (anchor_first ? 1 : 0);
    std::erase(marked, '|');
    const std::size_t anchor = marked.find('^');
    std::erase(marked, '^');
    TextBuffer buffer(marked);
    buffer.move_to(anchor == std::string::npos ? cursor : anchor);
    buffer.move_to(cursor, true);
    return buffer;
}

std::string with_marks(const TextBuffer& buffer) {
    std::string text = buffer.text();
    text.insert(buffer.selection_end(), buffer.cursor() == buffer.selection_end() ? "|" : "^");
    if (!buffer.selection().empty())
        text.insert(buffer.selection_begin(), buffer.cursor() == buffer.selection_end() ? "^" : "|");
    return text;
}

void type_each(TextBuffer& buffer, std::string_view letters) {
    for (const char letter : letters) buffer.type({&letter, 1});
}

}  // namespace

TEST_CASE("each editing key does what it does in other editors, and can be undone", "[editor]") {
    struct Row {
        std::string before;
        std::function<void(TextBuffer&)> key;
        std::string after;
    };
    const auto typing = [](const char* letters) { return [=](TextBuffer& buffer) { buffer.type(letters); }; };
    const auto moving = [](Motion motion) { return [=](TextBuffer& buffer) { buffer.move(motion); }; };
    const auto erasing = [](Motion motion) { return [=](TextBuffer& buffer) { buffer.erase(motion); }; };
    const std::vector<Row> rows{
        {"a^bc|d", typing("x"), "ax|d"},
        {"  x = 1;|", &TextBuffer::new_line, "  x = 1;\n  |"},
        {"f() {|}", &TextBuffer::new_line, "f() {\n  |\n}"},
        {"f() {\n\tif (a) {|", &TextBuffer::new_line, "f() {\n\tif (a) {\n\t\t|"},
        {"f(int a,\n      int b) {|\n    x;", &TextBuffer::new_line, "f(int a,\n      int b) {\n    |\n    x;"},
        {"  if (a) {\n    // {\n    |", typing("}"), "  if (a) {\n    // {\n  }|"},
        {"f() {\n    x;\n        |y;", erasing(Motion::left), "f() {\n    x;\n    |y;"},
        {"// é|", erasing(Motion::left), "// |"},
        {"|日本", erasing(Motion::right), "|本"},
        {"y = block_size|", erasing(Motion::word_left), "y = |"},
        {"|", erasing(Motion::left), "|"},
        {"a|  += b", moving(Motion::word_right), "a  +=| b"},
        {"  ab|", moving(Motion::line_start), "  |ab"},
        {"  |ab", moving(Motion::line_start), "|  ab"},
        {"a|bc^d", moving(Motion::right), "abc|d"},
        {"^a\n\nb\n|c", &TextBuffer::indent, "^  a\n\n  b|\nc"},
        {"    a|b", &TextBuffer::outdent, "  a|b"},
        {"^  a\n    b|", &TextBuffer::toggle_comment, "^  // a\n  //   b|"},
        {"  // a|", &TextBuffer::toggle_comment, "  a|"},
        {"x[ind|ex]", &TextBuffer::select_word, "x[^index|]"},
        {"ab ^ab|", &TextBuffer::select_next_match, "^ab| ab"},
        {"a\nb|b\nc", &TextBuffer::select_lines, "a\n^bb\n|c"},
        {"|", [](TextBuffer& buffer) { buffer.paste("a\x1b\n\tb"); }, "a\n\tb|"},
        {"a\nb|b", [](TextBuffer& buffer) { buffer.replace_all("new\na\nbb"); }, "new\na\nb|b"},
    };
    for (const Row& row : rows) {
        CAPTURE(row.before);
        TextBuffer buffer = buffer_from(row.before);
        row.key(buffer);
        CHECK(with_marks(buffer) == row.after);
        buffer.undo();
        CHECK(buffer.text() == buffer_from(row.before).text());
    }
}

TEST_CASE("undo takes back a word at a time, and a run of deletions at once", "[editor]") {
    TextBuffer buffer;
    type_each(buffer, "int total");
    for (int i = 0; i < 3; ++i) buffer.erase(Motion::left);
    CHECK(buffer.text() == "int to");
    buffer.undo();
    CHECK(with_marks(buffer) == "int total|");
    buffer.undo();
    CHECK(buffer.text() == "int");
    buffer.redo();
    CHECK(buffer.text() == "int total");
    buffer.type("s");
    buffer.redo();
    CHECK(buffer.text() == "int totals");
}

TEST_CASE("any editing can be undone to the start and redone to the end", "[editor]") {
    const std::string start = "f() {\n\té = 1;\n}\n";
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    TextBuffer buffer(start);
    constexpr int keys = 400;
    for (int i = 0; i < keys; ++i) {
        const auto motion = static_cast<Motion>(random() % 6);
        const std::array<std::function<void()>, 9> actions{
            [&] { buffer.type(std::array{"a", " ", "{", "}", "é"}[random() % 5]); },
            [&] { buffer.move(motion, random() % 2 == 0); },
            [&] { buffer.move_to(random() % (buffer.text().size() + 1)); },
            [&] { buffer.erase(motion); },
            [&] { buffer.new_line(); },
            [&] { buffer.indent(); },
            [&] { buffer.outdent(); },
            [&] { buffer.toggle_comment(); },
            [&] { buffer.undo(); }};
        actions[random() % actions.size()]();
        REQUIRE(buffer.offset_of(buffer.place_of(buffer.cursor())) == buffer.cursor());
    }
    buffer.type("z");
    const std::string end = buffer.text();
    for (int i = 0; i <= keys; ++i) buffer.undo();
    CHECK(buffer.text() == start);
    for (int i = 0; i <= keys; ++i) buffer.redo();
    CHECK(buffer.text() == end);
}

TEST_CASE("lines are followed through an edit, and two edits are merged unless they collide", "[editor]") {
    const LineChanges changes("a\nb\nc\nd\ne", "new\na\nB\nc\ne");
    CHECK(changes.forwards(1) == 2);
    CHECK(changes.forwards(2) == 3);
    CHECK(changes.forwards(4) == 0);
    CHECK(changes.forwards(5) == 5);
    CHECK(changes.backwards(1) == 0);
    CHECK(changes.backwards(4) == 3);

    CHECK(merged_text("a\nb\nc\n", "A\nb\nc\n", "a\nb\nc\nd\n") == "A\nb\nc\nd\n");
    CHECK(merged_text("a\nb\nc", "a\nB\nc", "a\nB\nC") == std::nullopt);
    CHECK(merged_text("a\nb", "a\nB", "a\nB") == "a\nB");
    CHECK(merged_text("a\nb", "a\nx\nb", "a\ny\nb") == std::nullopt);
    CHECK(merged_text("a\nb\nc", "a\nc", "a\nB\nc") == std::nullopt);

    std::mt19937 random(7);
    const auto any_text = [&] {
        std::string text;
        for (auto left = random() % 30; left > 0; --left) text += "ab\n\n"[random() % 4];
        return text;
    };
    for (int i = 0; i < 300; ++i) {
        const std::string base = any_text();
        const std::string other = any_text();
        REQUIRE(merged_text(base, base, other) == other);
    }
}

TEST_CASE("a click where the caret is drawn leaves it there, in wrapped lines too", "[editor]") {
    const std::string text = "\tsum += a[row * n + k] * b[k]; // été  \n\n    \n  x;";
    const HighlightedFile file{split_lines(text), {}};
    const std::vector<SourceRow> rows = source_rows({.file = &file}, 24);
    REQUIRE(rows.size() > file.lines.size());
    TextBuffer buffer(text);
    for (; buffer.cursor() < text.size(); buffer.move(Motion::right)) {
        const TextPlace place = buffer.place_of(buffer.cursor());
        CAPTURE(place.line, place.byte);
        const std::string_view line = file.lines[place.line - 1];
        const std::size_t row = row_holding(rows, place);
        CHECK(place_in_row(rows, row, line, column_in_row(rows[row], line, place.byte)) == place);
    }
}
