// A page's or a note's Markdown, as plain data. It holds no markup: whatever shows it treats all of it as text.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::markdown {

struct Formula;
struct Picture;

// A stretch of a line, all in one manner.
struct Inline {
    // A `display` is a formula on a line of its own. A `problem` says what could not be shown in its place.
    enum class Kind : u8 { text, code, formula, display, picture, line_break, problem };

    Kind kind = Kind::text;
    std::string text;  // A formula's TeX; a picture's description.
    bool bold = false;
    bool italic = false;
    bool struck = false;
    std::string link;  // An http, https or mailto address, in URL characters alone.
    std::shared_ptr<const Formula> formula;
    std::shared_ptr<const Picture> picture;
    std::string term;  // Of the glossary, with its definition.
    std::string definition;
};

enum class Alignment : u8 { left, centre, right };

struct Block {
    // A list is its items, one after another. A table holds rows, the first being its head, and a row paragraphs.
    enum class Kind : u8 { paragraph, heading, label, code, quote, item, table, row, rule };

    Kind kind = Kind::paragraph;
    std::vector<Inline> inlines;
    std::vector<Block> blocks;
    std::string marker;  // An item's "•" or "2."
    u8 level = 0;        // A heading's, from 1.
    bool close = false;  // No gap parts it from the block before.
    Alignment alignment = Alignment::left;
};

using Document = std::vector<Block>;

enum class Form : u8 {
    page,    // Only a blank line ends a paragraph.
    note,    // Lines stay as they are.
    phrase,  // One paragraph, whatever it starts with.
};

// Given a path as it is written. Throws InputError or Unsupported.
using PictureSource = std::function<std::shared_ptr<const Picture>(const std::string&)>;

inline constexpr std::size_t most_text_bytes = std::size_t{32} << 10;

// Any text can be read: what is wrong with it becomes a `problem`.
Document read_markdown(std::string_view text, Form form, const PictureSource& pictures);

// One block with no marks.
Block plain_block(std::string text, Block::Kind kind = Block::Kind::paragraph);
// Puts these at the start of its first paragraph.
void lead_with(Document& document, std::vector<Inline> lead);
void append(Document& document, const Document& more);

// Calls `visit` with the inlines of each block, in order.
template <typename Blocks, typename Visit>
void for_each_line(Blocks& blocks, const Visit& visit) {
    for (auto& block : blocks) {
        visit(block, block.inlines);
        for_each_line(block.blocks, visit);
    }
}

// A line for each paragraph, item and row, to copy or to read aloud.
std::string plain_text(const Document& document);

}  // namespace warpchalk::markdown
