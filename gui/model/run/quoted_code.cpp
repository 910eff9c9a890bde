#include "gui/model/run/quoted_code.hpp"

#include <algorithm>

#include "sim/inspect/program_source.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::gui {

std::string quoted_code(const Sources& sources, const SourceLine& where) {
    return inspect::Excerpt(source_line_text(sources, where)).text();
}

std::string quoted_call(const Sources& sources, const SourceLine& where) {
    const inspect::Excerpt code = inspect::SourceReader(sources).at(where).lines(where.line, where.line + 3);
    u32 last = where.line;
    for (std::size_t at = 0; at < code.size() && code[at].line <= last; ++at)
        if (code[at].text == "(")
            last = std::max(last, code[std::min(closing_bracket(code.tokens(), at), code.size() - 1)].line);
    return code.lines(where.line, last).text();
}

std::string brief_name(const std::string& name) {
    constexpr std::size_t longest = 40;
    return name.size() <= longest ? name : std::string(inspect::plain_name(name));
}

bool is_compilers_variable(std::string_view name) {
    if (name.starts_with("__cudart_")) return true;  // Tables of the maths library, such as sinf's digits of 2 / pi.
    return name.find("::") != std::string_view::npos && name.find('(') != std::string_view::npos;
}

}  // namespace warpchalk::gui
