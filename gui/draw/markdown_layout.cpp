#include "gui/draw/markdown_layout.hpp"

#include <cmath>
#include <numeric>

#include "gui/draw/widgets.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using MarkdownBlock = markdown::Block;

constexpr Point code_padding{8, 5};
constexpr Point cell_padding{7, 3};
constexpr float quote_indent = 12;

float sum_of(const std::vector<float>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0F);
}

Typeset set_code(const Canvas& canvas, const std::string& code, const PassageStyle& style) {
    const float room = style.width - 2 * code_padding.x;
    TextStyle type = canvas.theme.code().sized(std::max(canvas.theme.smallest, std::round(style.text.size * 0.84F)));
    const std::size_t lines = split_lines(code).size();
    // Slightly smaller type is better than a broken line.
    const float smallest = std::max(canvas.theme.smallest, type.size * 0.8F);
    while (type.size - 0.5F >= smallest && canvas.wrap(code, type, room).size() > lines) type.size -= 0.5F;
    const float pitch = std::round(type.size * style.leading);
    Typeset made{.width = style.width};
    float y = code_padding.y;
    for (const std::string_view line : canvas.wrap(code, type, room)) {
        made.place(set_words(canvas, line, type), {code_padding.x, y + pitch / 2 + canvas.baseline(type)});
        y += pitch;
    }
    made.below = y + code_padding.y;
    made.add_fill({0, 0, made.width, made.below}, canvas.theme.muted.faded(0.12F), 6);
    return made;
}

// Each column has what its longest word needs, and then a share of the rest by how much more it could use.
struct TableColumns {
    std::vector<float> least;
    std::vector<float> most;

    TableColumns(const Canvas& canvas, const MarkdownBlock& table, const PassageStyle& style)
        : least(table.blocks.front().blocks.size()), most(least) {
        for (const MarkdownBlock& row : table.blocks) {
            for (std::size_t i = 0; i < least.size(); ++i) {
                const float margins = 2 * cell_padding.x + 1;
                least[i] = std::max(least[i], widest_word(canvas, row.blocks[i].inlines, style) + margins);
                most[i] = std::max(most[i], set_lines(canvas, row.blocks[i].inlines, style).width + margins);
            }
        }
    }

    std::vector<float> within(float room) const {
        const float needed = sum_of(least);
        const float wanted = sum_of(most);
        std::vector<float> widths = most;
        for (std::size_t i = 0; i < widths.size() && wanted > room; ++i)
            widths[i] = needed >= room ? least[i] * room / needed
                                       : least[i] + (most[i] - least[i]) * (room - needed) / (wanted - needed);
        return widths;
    }
};

Typeset set_table(const Canvas& canvas, const MarkdownBlock& table, PassageStyle style) {
    style.text.size *= 0.93F;
    TableColumns columns(canvas, table, style);
    if (const float needed = sum_of(columns.least); needed > style.width) {
        style.text.size *= std::max(0.7F, 0.95F * style.width / needed);
        columns = TableColumns(canvas, table, style);
    }
    const std::vector<float> widths = columns.within(style.width);
    Typeset made{.width = sum_of(widths)};
    for (const MarkdownBlock& row : table.blocks) {
        const float top = made.below;
        float x = 0;
        for (std::size_t i = 0; i < widths.size(); ++i) {
            const PassageStyle cell = style.narrowed(style.width - widths[i] + 2 * cell_padding.x);
            made.place(set_lines(canvas, row.blocks[i].inlines, cell, row.blocks[i].alignment),
                       {x + cell_padding.x, top + cell_padding.y});
            x += widths[i];
        }
        made.below += cell_padding.y;
        made.add_fill({0, made.below, x, 1}, top == 0 ? canvas.theme.muted : canvas.theme.rule);
        made.below += 1;
    }
    return made;
}

Typeset set_item(const Canvas& canvas, const MarkdownBlock& item, const PassageStyle& style) {
    const Typeset marker = set_lines(canvas, {{.text = item.marker}}, style.in(style.text.in(canvas.theme.muted)));
    const float indent = std::max(marker.width + style.text.size * 0.4F, style.text.size * 1.25F);
    const Typeset inside = set_markdown(canvas, item.blocks, style.narrowed(indent));
    Typeset made;
    made.place(marker, {});
    // A formula may have made the first line taller.
    if (!inside.words.empty() && !item.blocks.front().inlines.empty() && !item.blocks.front().inlines.front().formula)
        made.words.front().at.y = inside.words.front().at.y;
    made.place(inside, {indent, 0});
    return made;
}

Typeset set_block(const Canvas& canvas, const MarkdownBlock& block, const PassageStyle& style) {
    const Theme& theme = canvas.theme;
    Typeset made;
    switch (block.kind) {
        case MarkdownBlock::Kind::heading:
            return set_lines(canvas, block.inlines,
                             style.in({Face::bold,
                                       style.text.size * (block.level == 1   ? 1.3F
                                                          : block.level == 2 ? 1.15F
                                                                             : 1.0F),
                                       style.text.colour}));
        case MarkdownBlock::Kind::label:
            return set_lines(canvas, {{.text = in_capitals(block.inlines.front().text)}}, style.in(theme.heading()));
        case MarkdownBlock::Kind::code:
            return set_code(canvas, block.inlines.front().text, style);
        case MarkdownBlock::Kind::item:
            return set_item(canvas, block, style);
        case MarkdownBlock::Kind::table:
            return set_table(canvas, block, style);
        case MarkdownBlock::Kind::quote:
            made.place(set_markdown(canvas, block.blocks, style.narrowed(quote_indent)), {quote_indent, 0});
            made.add_fill({0, 2, 3, made.below - 4}, theme.muted, 1.5F);
            return made;
        case MarkdownBlock::Kind::rule:
            made.below = 5;
            made.add_fill({0, 2, style.width, 1}, theme.rule);
            return made;
        default:
            return set_lines(canvas, block.inlines, style, block.alignment);
    }
}

}  // namespace

Typeset set_markdown(const Canvas& canvas, std::span<const MarkdownBlock> blocks, const PassageStyle& style) {
    const float gap = std::ceil(style.text.size * (style.leading - 0.95F));
    Typeset made;
    for (const MarkdownBlock& block : blocks)
        made.place(set_block(canvas, block, style), {0, made.below + (&block == blocks.data() ? 0
                                                                      : block.close           ? 1
                                                                                              : gap)});
    return made;
}

Typeset set_markdown_within(const Canvas& canvas, const markdown::Document& document, PassageStyle style,
                            std::initializer_list<float> sizes, float room) {
    Typeset made;
    for (const float size : sizes) {
        style.text.size = size;
        style.tallest_picture = room;
        made = set_markdown(canvas, document, style);
        float pictures = 0;
        float tallest = 0;
        for (const SetMark& mark : made.marks) {
            if (!mark.picture) continue;
            pictures += 1;
            tallest = std::max(tallest, mark.rect.h);
        }
        if (made.height() > room && pictures > 0) {
            style.tallest_picture = std::max(room * 0.45F / pictures, tallest - (made.height() - room) / pictures - 1);
            made = set_markdown(canvas, document, style);
        }
        if (made.height() <= room) break;
    }
    return made;
}

}  // namespace warpchalk::gui
