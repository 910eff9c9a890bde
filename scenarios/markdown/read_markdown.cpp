#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <mutex>

#include "scenarios/markdown/formula.hpp"
#include "scenarios/markdown/shielded_text.hpp"
#include "sim/base/text.hpp"

// From cmark-gfm-core-extensions.h, which includes a config.h that is not installed with it.
extern "C" {
void cmark_gfm_core_extensions_ensure_registered();
std::uint16_t cmark_gfm_extensions_get_table_columns(cmark_node* node);
std::uint8_t* cmark_gfm_extensions_get_table_alignments(cmark_node* node);
}

namespace warpchalk::markdown {
namespace {

constexpr int deepest_marks = 16;

using Tree = std::unique_ptr<cmark_node, void (*)(cmark_node*)>;

Tree cmark_tree(std::string_view text) {
    static std::once_flag registered;
    std::call_once(registered, cmark_gfm_core_extensions_ensure_registered);
    // An extension changes a table of cmark-gfm's own while it reads.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(
        cmark_parser_new(CMARK_OPT_VALIDATE_UTF8 | CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE), cmark_parser_free);
    for (const char* name : {"table", "strikethrough", "autolink"})
        cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
    cmark_parser_feed(parser.get(), text.data(), text.size());
    return {cmark_parser_finish(parser.get()), cmark_node_free};
}

std::vector<cmark_node*> children_of(cmark_node* node) {
    std::vector<cmark_node*> children;
    for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
        children.push_back(child);
    return children;
}

bool is_extension(cmark_node* node, std::string_view name) {
    return cmark_node_get_type_string(node) == name;
}

// Empty for anything that a browser would do more with than visit.
std::string web_address(std::string_view written) {
    const std::string small = lower_case(written);
    if (!small.starts_with("https://") && !small.starts_with("http://") && !small.starts_with("mailto:")) return {};
    std::string address;
    for (const char letter : written) {
        const auto code = static_cast<u8>(letter);
        const bool is_safe =
            code > ' ' && code < 127 && std::string_view("\"'<>\\`").find(letter) == std::string_view::npos;
        address += is_safe ? std::string(1, letter) : fmt::format("%{:02X}", code);
    }
    return address;
}

Inline problem(std::string text) {
    return {.kind = Inline::Kind::problem, .text = std::move(text)};
}

Inline too_deep() {
    return problem(fmt::format("marks may be nested at most {} deep", deepest_marks));
}

// `part` is of the formula's kind, and has its TeX.
Inline with_formula(Inline part) {
    std::ranges::replace(part.text, '\n', ' ');
    part.text = std::string(without_outer_blanks(part.text));
    try {
        part.formula = std::make_shared<const Formula>(read_formula(part.text));
        return part;
    } catch (const std::runtime_error& error) {
        return problem(fmt::format("in ${}$, {}", part.text, error.what()));
    }
}

// Words that go on in the same manner are one inline, so that a term of two words is found.
void add_inline(std::vector<Inline>& line, Inline part) {
    if (part.kind == Inline::Kind::text && part.text.empty()) return;
    const auto manner = [](const Inline& one) {
        return std::tie(one.kind, one.bold, one.italic, one.struck, one.link);
    };
    if (part.kind == Inline::Kind::text && !line.empty() && manner(line.back()) == manner(part)) {
        line.back().text += part.text;
    } else {
        line.push_back(std::move(part));
    }
}

class Converter {
public:
    Converter(const ShieldedText& shield, Form form, const PictureSource& pictures)
        : shield_(shield), form_(form), pictures_(pictures) {}

    Document blocks_in(cmark_node* parent, int depth) const {
        if (depth > deepest_marks) return {{.inlines = {too_deep()}}};
        Document blocks;
        for (cmark_node* node : children_of(parent)) add_block(blocks, node, depth + 1);
        return blocks;
    }

private:
    void add_block(Document& blocks, cmark_node* node, int depth) const {
        switch (cmark_node_get_type(node)) {
            case CMARK_NODE_LIST:
                return add_list(blocks, node, depth);
            case CMARK_NODE_CODE_BLOCK:
                return add_code(blocks, node, depth);
            case CMARK_NODE_BLOCK_QUOTE:
                return blocks.push_back({.kind = Block::Kind::quote, .blocks = blocks_in(node, depth)});
            case CMARK_NODE_THEMATIC_BREAK:
                return blocks.push_back({.kind = Block::Kind::rule});
            case CMARK_NODE_HEADING:
                return blocks.push_back({.kind = Block::Kind::heading,
                                         .inlines = line_in(node, {.bold = true}, depth),
                                         .level = static_cast<u8>(cmark_node_get_heading_level(node))});
            default:
                blocks.push_back(is_extension(node, "table") ? table(node, depth)
                                                             : Block{.inlines = line_in(node, {}, depth)});
        }
    }

    void add_list(Document& blocks, cmark_node* list, int depth) const {
        const bool numbered = cmark_node_get_list_type(list) == CMARK_ORDERED_LIST;
        const bool tight = cmark_node_get_list_tight(list) != 0;
        const char sign = cmark_node_get_list_delim(list) == CMARK_PAREN_DELIM ? ')' : '.';
        int number = cmark_node_get_list_start(list);
        for (cmark_node* node : children_of(list)) {
            Block item{.kind = Block::Kind::item,
                       .blocks = blocks_in(node, depth),
                       .marker = numbered ? fmt::format("{}{}", number++, sign) : "•",
                       .close = tight && node != cmark_node_first_child(list)};
            for (Block& inner : item.blocks) inner.close = inner.close || tight;
            blocks.push_back(std::move(item));
        }
    }

    void add_code(Document& blocks, cmark_node* node, int depth) const {
        const char* literal = cmark_node_get_literal(node);
        int length = 0;
        int offset = 0;
        char fence = 0;
        // Text is often indented to suit its TOML file, so only a fence makes code.
        if (cmark_node_get_fenced(node, &length, &offset, &fence) == 0)
            return append(blocks, blocks_in(cmark_tree(literal).get(), depth));
        std::string code = shield_.restored(literal);
        code.erase(code.find_last_not_of('\n') + 1);
        replace_each(code, "\t", "    ");
        if (std::string_view(cmark_node_get_fence_info(node)) == "math") {
            blocks.push_back({.inlines = {with_formula({.kind = Inline::Kind::display, .text = code})}});
        } else {
            blocks.push_back(plain_block(code, Block::Kind::code));
        }
    }

    Block table(cmark_node* node, int depth) const {
        const u8* const sides = cmark_gfm_extensions_get_table_alignments(node);
        const std::size_t columns = cmark_gfm_extensions_get_table_columns(node);
        Block whole{.kind = Block::Kind::table};
        for (cmark_node* line : children_of(node)) {
            Block row{.kind = Block::Kind::row};
            for (cmark_node* cell : children_of(line))
                row.blocks.push_back({.inlines = line_in(cell, {.bold = whole.blocks.empty()}, depth)});
            row.blocks.resize(columns);
            for (std::size_t i = 0; i < columns; ++i)
                row.blocks[i].alignment = sides[i] == 'c'   ? Alignment::centre
                                          : sides[i] == 'r' ? Alignment::right
                                                            : Alignment::left;
            whole.blocks.push_back(std::move(row));
        }
        return whole;
    }

    std::vector<Inline> line_in(cmark_node* parent, const Inline& manner, int depth) const {
        std::vector<Inline> line;
        add_inlines(line, parent, manner, depth);
        return line;
    }

    void add_inlines(std::vector<Inline>& line, cmark_node* parent, const Inline& manner, int depth) const {
        if (depth > deepest_marks) return line.push_back(too_deep());
        for (cmark_node* node : children_of(parent)) {
            const cmark_node_type type = cmark_node_get_type(node);
            Inline part = manner;
            if (type == CMARK_NODE_SOFTBREAK && form_ != Form::note) {
                add_words(line, " ", manner);
            } else if (type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK) {
                line.push_back({.kind = Inline::Kind::line_break});
            } else if (type == CMARK_NODE_CODE) {
                part.kind = Inline::Kind::code;
                part.text = shield_.restored(cmark_node_get_literal(node));
                line.push_back(std::move(part));
            } else if (type == CMARK_NODE_TEXT || type == CMARK_NODE_HTML_INLINE) {
                add_words(line, cmark_node_get_literal(node), manner);
            } else if (type == CMARK_NODE_IMAGE) {
                line.push_back(picture(node, manner, depth + 1));
            } else if (type == CMARK_NODE_LINK) {
                add_link(line, node, manner, depth + 1);
            } else {
                part.bold = manner.bold || type == CMARK_NODE_STRONG;
                part.italic = manner.italic || type == CMARK_NODE_EMPH;
                part.struck = manner.struck || is_extension(node, "strikethrough");
                add_inlines(line, node, part, depth + 1);
            }
        }
    }

    void add_words(std::vector<Inline>& line, std::string_view words, const Inline& manner) const {
        for (const Inline& piece : shield_.inlines(words)) {
            Inline part = manner;
            if (piece.kind == Inline::Kind::text) {
                part.text = piece.text;
                std::ranges::replace_if(part.text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
                add_inline(line, std::move(part));
                continue;
            }
            const std::size_t dollars = piece.text.starts_with("$$") ? 2 : 1;
            part.kind = dollars == 2 ? Inline::Kind::display : Inline::Kind::formula;
            part.text = shield_.restored(piece.text.substr(dollars, piece.text.size() - 2 * dollars));
            line.push_back(with_formula(std::move(part)));
        }
    }

    // One that leads to no web address is shown as it is written: it may well be a call, as in table[i](x).
    void add_link(std::vector<Inline>& line, cmark_node* node, const Inline& manner, int depth) const {
        Inline linked = manner;
        linked.link = web_address(shield_.restored(cmark_node_get_url(node)));
        if (linked.link.empty()) add_words(line, "[", manner);
        add_inlines(line, node, linked, depth);
        if (linked.link.empty()) add_words(line, fmt::format("]({})", cmark_node_get_url(node)), manner);
    }

    Inline picture(cmark_node* node, Inline part, int depth) const {
        part.kind = Inline::Kind::picture;
        part.text = plain_text({{.inlines = line_in(node, {}, depth)}});
        std::string path = shield_.restored(cmark_node_get_url(node));
        replace_each(path, "%20", " ");
        try {
            part.picture = pictures_(path);
            return part;
        } catch (const std::runtime_error& error) {
            return problem(error.what());
        }
    }

    const ShieldedText& shield_;
    Form form_;
    const PictureSource& pictures_;
};

}  // namespace

Document read_markdown(std::string_view text, Form form, const PictureSource& pictures) {
    if (without_outer_blanks(text).empty()) return {};
    if (text.size() > most_text_bytes)
        return {{.inlines = {problem(fmt::format("a text may have at most {} KiB", most_text_bytes >> 10))}}};
    const ShieldedText shield(text, form);
    Document document = Converter(shield, form, pictures).blocks_in(cmark_tree(shield.text()).get(), 0);
    // The space that follows a phrase's guard.
    if (form == Form::phrase && !document.empty() && !document.front().inlines.empty()) {
        std::vector<Inline>& line = document.front().inlines;
        line.front().text.erase(0, line.front().text.find_first_not_of(' '));
        if (line.front().kind == Inline::Kind::text && line.front().text.empty()) line.erase(line.begin());
    }
    return document;
}

}  // namespace warpchalk::markdown
