#include "gui/model/views/quoted_code.hpp"

#include "sim/inspect/c_lexer.hpp"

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

}  // namespace warpchalk::gui
