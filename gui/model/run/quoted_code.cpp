#include "gui/model/run/quoted_code.hpp"

#include <algorithm>

#include "sim/source/c_lexer.hpp"

namespace warpchalk::gui {

std::string quoted_code(const Sources& sources, const SourceLine& where) {
    const SourceFile* file = find_source(sources, where.file);
    std::string code;
    if (file == nullptr) return code;
    for (const inspect::Token& token : inspect::c_tokens(file->line(where.line))) {
        if (token.kind == inspect::TokenKind::comment) continue;
        if (token.spaced && !code.empty()) code += ' ';
        code += token.text;
    }
    return code;
}

std::string quoted_call(const Sources& sources, SourceLine where) {
    const u32 last = where.line + 3;
    std::string code = quoted_code(sources, where);
    while (std::ranges::count(code, '(') > std::ranges::count(code, ')') && ++where.line <= last)
        code += " " + quoted_code(sources, where);
    return code;
}

std::string brief_name(const std::string& name) {
    constexpr std::size_t longest = 40;
    if (name.size() <= longest) return name;
    const std::string plain = name.substr(0, name.find('<'));
    return plain.substr(plain.rfind(':') + 1);
}

bool is_compilers_variable(std::string_view name) {
    return name.find("::") != std::string_view::npos && name.find('(') != std::string_view::npos;
}

}  // namespace warpchalk::gui
