#include "cuda/toolchain/compiler_log.hpp"

#include <algorithm>
#include <optional>

#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

// Takes a number, and the mark before it, off the end of `text`.
std::optional<u32> take_last_number(std::string_view& text, char mark) {
    const std::size_t at = text.rfind(mark);
    if (at == std::string_view::npos) return std::nullopt;
    const std::optional<u32> number = number_in<u32>(text.substr(at + 1));
    if (number) text = text.substr(0, at);
    return number;
}

// NVIDIA's compilers write "file(line)", and the host's "file:line:column".
SourceLine diagnosed_place(std::string_view text) {
    if (text.ends_with(')')) {
        text.remove_suffix(1);
        const auto line = take_last_number(text, '(');
        return line ? SourceLine{std::string(text), *line} : SourceLine{};
    }
    const auto last = take_last_number(text, ':');
    if (!last) return {};
    const auto line = take_last_number(text, ':');
    return {std::string(text), line.value_or(*last), line ? *last : 0};
}

std::optional<Diagnostic> diagnostic_in(std::string_view line) {
    if (line.starts_with(' ')) return std::nullopt;
    std::size_t at = std::string_view::npos;
    for (const std::string_view level : {": error", ": catastrophic error", ": fatal error", ": warning"})
        at = std::min(at, line.find(level));
    const std::size_t message = at == std::string_view::npos ? at : line.find(": ", at + 2);
    if (message == std::string_view::npos) return std::nullopt;
    return Diagnostic{diagnosed_place(line.substr(0, at)), !line.substr(at).starts_with(": warning"),
                      std::string(line.substr(message + 2))};
}

// NVIDIA's compilers quote the line two spaces in, with a caret under it.
std::optional<u32> caret_column(std::string_view line) {
    const std::size_t at = line.find_first_not_of(" \t");
    if (at == std::string_view::npos || at < 2 || line.substr(at) != "^") return std::nullopt;
    return static_cast<u32>(at - 1);
}

}  // namespace

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
    std::vector<Diagnostic> diagnostics;
    while (!log.empty()) {
        const std::string_view line = take_line(log);
        if (auto diagnostic = diagnostic_in(line)) {
            diagnostics.push_back(std::move(*diagnostic));
        } else if (!diagnostics.empty() && diagnostics.back().where.column == 0) {
            diagnostics.back().where.column = caret_column(line).value_or(0);
        }
    }
    return diagnostics;
}

}  // namespace warpchalk
