#include "scenarios/markdown/document.hpp"

#include <utility>

namespace warpchalk::markdown {

Block plain_block(std::string text, Block::Kind kind) {
    return {.kind = kind, .inlines = {{.text = std::move(text)}}};
}

void lead_with(Document& document, std::vector<Inline> lead) {
    if (document.empty() || document.front().kind != Block::Kind::paragraph) {
        document.insert(document.begin(), Block{.inlines = std::move(lead)});
        return;
    }
    lead.push_back({.text = " "});
    std::vector<Inline>& first = document.front().inlines;
    first.insert(first.begin(), lead.begin(), lead.end());
}

void append(Document& document, const Document& more) {
    document.insert(document.end(), more.begin(), more.end());
}

std::string plain_text(const Document& document) {
    std::string text;
    for (const Block& block : document) {
        std::string line = block.marker.empty() ? "" : block.marker + " ";
        for (const Inline& part : block.inlines) line += part.kind == Inline::Kind::line_break ? "\n" : part.text;
        if (block.kind == Block::Kind::row) {
            for (const Block& cell : block.blocks)
                line += plain_text({cell}) + (&cell == &block.blocks.back() ? "" : " | ");
        } else {
            line += plain_text(block.blocks);
        }
        if (!line.empty()) text += (text.empty() ? "" : "\n") + line;
    }
    return text;
}

}  // namespace warpchalk::markdown
