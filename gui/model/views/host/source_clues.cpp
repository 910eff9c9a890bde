#include "gui/model/views/host/source_clues.hpp"

#include <algorithm>
#include <span>

#include "sim/base/function_ref.hpp"
#include "sim/inspect/c_lexer.hpp"

namespace warpchalk::gui {
namespace {

using ClueTokens = std::span<const inspect::Token>;

// A call may go on for a few lines.
std::string text_from_line(const SourceFile& file, u32 line) {
    constexpr u32 most_lines = 3;
    std::string text;
    for (u32 more = 0; more < most_lines; ++more) text.append(file.line(line + more)).append("\n");
    return text;
}

// `tokens` begin just within the call's bracket.
ClueTokens call_argument(ClueTokens tokens, std::size_t index) {
    std::size_t begin = 0;
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text;
        if (depth == 0 && (text == "," || text == ")")) {
            if (index-- == 0) return tokens.subspan(begin, at - begin);
            if (text == ")") break;
            begin = at + 1;
        }
        depth += text == "(" || text == "[" ? 1 : text == ")" || text == "]" ? -1 : 0;
    }
    return {};
}

// The first variable, with its members: not a cast's type, a function, or a method such as `data()`.
std::string variable_among(ClueTokens tokens) {
    const auto text_at = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : std::string_view{}; };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const bool cast = text_at(at + 1) == "*" && (text_at(at + 2) == ")" || text_at(at + 2) == ">");
        if (tokens[at].kind != inspect::TokenKind::identifier || cast || inspect::is_among(text_at(at + 1), " ( < :: "))
            continue;
        std::string name(tokens[at].text);
        for (; inspect::is_among(text_at(at + 1), " . -> ") && text_at(at + 3) != "("; at += 2)
            name.append(text_at(at + 1)).append(text_at(at + 2));
        return name;
    }
    return {};
}

SourceLine first_line_with(const Sources& sources, const LinesBetween& lines, FunctionRef<bool(ClueTokens)> test) {
    constexpr u32 farthest = 60;
    const SourceFile* file = find_source(sources, lines.after.file);
    if (file == nullptr || (lines.before.known() && lines.before.file != file->name)) return {};
    const u32 end = std::min(lines.before.known() ? lines.before.line : ~0U, lines.after.line + farthest);
    for (u32 line = lines.after.line + 1; line < end; ++line) {
        if (test(inspect::c_tokens(file->line(line)))) return {file->name, line};
    }
    return {};
}

}  // namespace

std::string copied_host_name(const Sources& sources, const SourceLine& where, std::string_view call, bool to_device) {
    const SourceFile* file = find_source(sources, where.file);
    const bool pitched = call == "cudaMemcpy2D" || call == "cudaMemcpy2DAsync";
    const bool plain =
        call == "cudaMemcpy" || call == "cudaMemcpyAsync" || call.find("Symbol") != std::string_view::npos;
    if (file == nullptr || (!plain && !pitched)) return {};
    const std::string text = text_from_line(*file, where.line);
    const std::vector<inspect::Token> tokens = inspect::c_tokens(text);
    const auto name = std::ranges::find(tokens, call, &inspect::Token::text);
    if (tokens.end() - name < 2 || name->line != 1) return {};
    const auto again =
        std::find_if(name + 1, tokens.end(), [&](const auto& each) { return each.line == 1 && each.text == call; });
    if (again != tokens.end()) return {};
    return variable_among(call_argument({name + 2, tokens.end()}, !to_device ? 0 : pitched ? 2 : 1));
}

std::optional<inspect::ElementType> declared_element(const Sources& sources, std::string_view name) {
    for (const SourceFile& file : sources) {
        const std::vector<inspect::Token> tokens = inspect::c_tokens(file.text);
        const auto first = std::ranges::find(tokens, name, &inspect::Token::text);
        if (first == tokens.end()) continue;
        auto start = first;
        while (start != tokens.begin() && !inspect::is_among(std::prev(start)->text, " ; { } ")) --start;
        if (std::any_of(start, first,
                        [](const auto& token) { return token.text == "__global__" || token.text == "void"; }))
            break;
        std::string type;
        for (; start != first && (type.empty() || start->kind == inspect::TokenKind::type); ++start) {
            if (start->kind == inspect::TokenKind::type) type.append(type.empty() ? "" : " ").append(start->text);
        }
        return inspect::builtin_type(type);
    }
    return std::nullopt;
}

SourceLine line_subscripting(const Sources& sources, const LinesBetween& lines, std::string_view name) {
    return first_line_with(sources, lines, [&](ClueTokens tokens) {
        return std::ranges::adjacent_find(tokens, [&](const inspect::Token& one, const inspect::Token& next) {
                   return one.text == name && next.text == "[";
               }) != tokens.end();
    });
}

SourceLine line_printing(const Sources& sources, const LinesBetween& lines, std::string_view output) {
    return first_line_with(sources, lines, [&](ClueTokens tokens) {
        const auto literal = std::ranges::find(tokens, inspect::TokenKind::string, &inspect::Token::kind);
        const bool prints = std::ranges::any_of(
            tokens, [](const auto& token) { return inspect::is_among(token.text, " printf puts cout "); });
        if (!prints || literal == tokens.end()) return false;
        const std::string_view text = literal->text.substr(1);
        return output.starts_with(text.substr(0, text.find_first_of("%\\\"")));
    });
}

}  // namespace warpchalk::gui
