#include "sim/source/macro_table.hpp"

#include <algorithm>

namespace warpchalk::inspect {
namespace {

constexpr u32 max_macro_depth = 64;
constexpr std::size_t longest_pasted_token = 1000;

// `tokens` begin with a macro's name and a bracket. Returns how many the use takes up; 0 if it is not closed.
std::size_t split_macro_arguments(std::span<const CodeToken> tokens, std::size_t most,
                                  std::vector<std::span<const CodeToken>>& arguments) {
    u32 open = 0;
    for (std::size_t at = 2, begin = 2; at < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text;
        if (open == 0 && (text == ")" || (text == "," && arguments.size() + 1 < most))) {
            arguments.push_back(tokens.subspan(begin, at - begin));
            begin = at + 1;
            if (text == ")") return begin;
        }
        if (text == "(") ++open;
        if (text == ")") --open;
    }
    return 0;
}

}  // namespace

void MacroTable::define(std::span<const CodeToken> line) {
    if (line.empty()) return;
    Macro macro{.has_parameters = line.size() > 1 && line[1].text == "(" && !line[1].spaced};
    std::size_t at = 1;
    if (macro.has_parameters) {
        for (at = 2; at < line.size() && line[at].text != ")"; ++at) {
            macro.variadic = line[at].text == "...";
            if (macro.variadic && line[at - 1].is_name()) continue;
            if (line[at].text != ",") macro.parameters.push_back(macro.variadic ? "__VA_ARGS__" : line[at].text);
        }
        if (at++ == line.size()) return;
    }
    macro.body.assign(line.begin() + static_cast<std::ptrdiff_t>(at), line.end());
    macros_[line[0].text] = std::move(macro);
}

void MacroTable::paste(CodeToken& left, const CodeToken& right) {
    if (left.text.size() + right.text.size() > longest_pasted_token) return;
    left.text = store_.emplace_back(std::string(left.text).append(right.text));
    const std::vector<Token> pasted = c_tokens(left.text);
    left.kind = pasted.size() == 1 ? pasted[0].kind : TokenKind::punctuation;
}

CodeTokens MacroTable::substitute(const Macro& macro, const CodeToken& use,
                                  const std::vector<std::span<const CodeToken>>& arguments, u32 depth) {
    CodeTokens result;
    for (std::size_t at = 0; at < macro.body.size() && tokens_left_ > 0; ++at) {
        const CodeToken& token = macro.body[at];
        if (token.text == "##" || token.text == "#") continue;
        const std::string_view before = at > 0 ? macro.body[at - 1].text : "";
        const auto index =
            static_cast<std::size_t>(std::ranges::find(macro.parameters, token.text) - macro.parameters.begin());
        CodeTokens part;
        if (index == macro.parameters.size() || before == "#") {
            part.push_back(use);
            part[0].kind = before == "#" ? TokenKind::string : token.kind;
            part[0].text = before == "#" ? "\"\"" : token.text;
        } else if (index >= arguments.size()) {
            continue;
        } else if (before == "##" || (at + 1 < macro.body.size() && macro.body[at + 1].text == "##")) {
            part.assign(arguments[index].begin(), arguments[index].end());
        } else {
            expand(arguments[index], part, depth + 1);
        }
        if (part.empty()) continue;
        part[0].spaced = result.empty() ? use.spaced : token.spaced;
        const bool pasted = before == "##" && !result.empty() && result.back().text != ",";
        if (pasted) paste(result.back(), part[0]);
        result.insert(result.end(), part.begin() + (pasted ? 1 : 0), part.end());
        tokens_left_ -= static_cast<s64>(part.size());
    }
    return result;
}

std::size_t MacroTable::expand_use(Macro& macro, std::span<const CodeToken> tokens, CodeTokens& out, u32 depth) {
    CodeToken use = tokens[0];
    use.from_macro = true;
    std::size_t length = 1;
    std::vector<std::span<const CodeToken>> arguments;
    if (macro.has_parameters) {
        if (tokens.size() < 2 || tokens[1].text != "(") return 0;
        length = split_macro_arguments(tokens, macro.variadic ? macro.parameters.size() : tokens.size(), arguments);
        tokens_left_ -= static_cast<s64>(length != 0 ? length : tokens.size());
        if (length == 0) return 0;
        use.end = std::max(use.end, tokens[length - 1].end);
    } else if (use.expansion == 0) {
        use.macro = use.text;
        use.expansion = ++expansions_;
    }
    const CodeTokens replaced = substitute(macro, use, arguments, depth);
    macro.active = true;
    expand(replaced, out, depth + 1);
    macro.active = false;
    return length;
}

void MacroTable::expand(std::span<const CodeToken> tokens, CodeTokens& out, u32 depth) {
    while (!tokens.empty()) {
        const auto macro = macros_.find(tokens[0].text);
        const bool usable =
            macro != macros_.end() && !macro->second.active && depth < max_macro_depth && tokens_left_ > 0;
        const std::size_t used = usable ? expand_use(macro->second, tokens, out, depth) : 0;
        if (used == 0) out.push_back(tokens[0]);
        tokens = tokens.subspan(std::max<std::size_t>(used, 1));
    }
}

}  // namespace warpchalk::inspect
