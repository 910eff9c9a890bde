#include "gui/model/run/source_clues.hpp"

#include <algorithm>
#include <span>

#include "sim/base/function_ref.hpp"
#include "sim/source/c_lexer.hpp"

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

std::string variable_passed(const Sources& sources, const SourceLine& where, std::string_view function,
                            std::size_t argument, std::size_t turn) {
    const SourceFile* file = find_source(sources, where.file);
    const std::string text = file != nullptr ? text_from_line(*file, where.line) : "";
    const std::vector<inspect::Token> tokens = inspect::c_tokens(text);
    std::vector<std::size_t> brackets;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (tokens[at].text == "(" && tokens[at - 1].text == function && tokens[at].line == 1) brackets.push_back(at);
    }
    if (brackets.empty()) return {};
    return variable_among(call_argument(ClueTokens(tokens).subspan(brackets[turn % brackets.size()] + 1), argument));
}

struct HelperParameter {
    std::string function;
    std::size_t index = 0;
};

// If the name is one of a short function whose heading is on one line.
std::optional<HelperParameter> helper_parameter(const Sources& sources, const SourceLine& where,
                                                std::string_view name) {
    constexpr u32 longest_helper = 12;
    const SourceFile* file = find_source(sources, where.file);
    for (u32 line = where.line; file != nullptr && line > 0 && line + longest_helper > where.line; --line) {
        const std::vector<inspect::Token> tokens = inspect::c_tokens(file->line(line));
        if (tokens.empty() || tokens.front().column != 1) continue;
        const auto bracket = std::ranges::find(tokens, "(", &inspect::Token::text);
        const auto parameter = std::ranges::find(bracket, tokens.end(), name, &inspect::Token::text);
        if (bracket == tokens.begin() || parameter == tokens.end()) break;
        return HelperParameter{
            std::string(std::prev(bracket)->text),
            static_cast<std::size_t>(std::ranges::count(bracket, parameter, ",", &inspect::Token::text))};
    }
    return std::nullopt;
}

}  // namespace

std::string copied_host_name(const Sources& sources, std::span<const SourceLine> callers, std::string_view call,
                             bool to_device, std::size_t turn) {
    const bool pitched = call == "cudaMemcpy2D" || call == "cudaMemcpy2DAsync";
    const bool plain =
        call == "cudaMemcpy" || call == "cudaMemcpyAsync" || call.find("Symbol") != std::string_view::npos;
    if (callers.empty() || (!plain && !pitched)) return {};
    const std::string name = variable_passed(sources, callers[0], call, !to_device ? 0 : pitched ? 2 : 1, turn);
    const auto parameter = callers.size() > 1 ? helper_parameter(sources, callers[0], name) : std::nullopt;
    const std::string passed =
        parameter ? variable_passed(sources, callers[1], parameter->function, parameter->index, turn) : "";
    return passed.empty() ? name : passed;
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
    const auto matches = [&](ClueTokens tokens, std::size_t least_letters) {
        const auto literal = std::ranges::find(tokens, inspect::TokenKind::string, &inspect::Token::kind);
        const bool prints = std::ranges::any_of(
            tokens, [](const auto& token) { return inspect::is_among(token.text, " printf puts cout "); });
        if (!prints || literal == tokens.end()) return false;
        const std::string_view text = literal->text.substr(1);
        const std::string_view start = text.substr(0, text.find_first_of("%\\\""));
        return start.size() >= least_letters && output.starts_with(start);
    };
    // A format that opens with a conversion fits any output, so it comes second.
    const SourceLine sure = first_line_with(sources, lines, [&](ClueTokens tokens) { return matches(tokens, 1); });
    return sure.known() ? sure : first_line_with(sources, lines, [&](ClueTokens tokens) { return matches(tokens, 0); });
}

}  // namespace warpchalk::gui
