#include "sim/source/directives.hpp"

#include <algorithm>

#include "sim/source/c_lexer.hpp"

namespace warpchalk::inspect {

std::string_view directive_word(std::string_view directive) {
    return directive.substr(std::min(directive.find_first_not_of("# \t"), directive.size()));
}

std::string_view after_spaces(std::string_view text) {
    while (!text.empty() && (static_cast<u8>(text.front()) <= ' ' || static_cast<u8>(text.front()) >= 0x7f))
        text.remove_prefix(1);
    return text;
}

std::string_view included_header(std::string_view line) {
    for (const std::string_view word : {"#", "include"}) {
        line = after_spaces(line);
        if (!line.starts_with(word)) return {};
        line.remove_prefix(word.size());
    }
    line = after_spaces(line);
    if (!line.starts_with('"') && !line.starts_with('<')) return {};
    return line.substr(0, line.find(line.front() == '"' ? '"' : '>', 1) + 1);
}

std::string with_directives_rewritten(std::string_view text, FunctionRef<std::string(std::string_view)> rewrite) {
    const std::vector<Token> tokens = c_tokens(text);
    const auto offset_of = [&](const Token& token) {
        return static_cast<std::size_t>(token.text.data() - text.data());
    };
    std::string rewritten;
    std::size_t copied = 0;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
        if (token->kind != TokenKind::directive) continue;
        const std::size_t begin = offset_of(*token);
        while (token + 1 != tokens.end() && !token[1].starts_line) ++token;
        rewritten += text.substr(copied, begin - copied);
        copied = std::min(text.find('\n', offset_of(*token) + token->text.size()), text.size() - 1) + 1;
        rewritten += rewrite(text.substr(begin, copied - begin));
    }
    return rewritten.append(text.substr(copied));
}

std::string define_lines(const std::vector<std::string>& defines) {
    std::string text;
    for (std::string define : defines) {
        const std::size_t equals = define.find('=');
        text += "#define " + (equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ")) + '\n';
    }
    return text;
}

}  // namespace warpchalk::inspect
