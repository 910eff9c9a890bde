#include "sim/source/host_code.hpp"

#include <algorithm>

#include "sim/base/function_ref.hpp"

namespace warpchalk::inspect {
namespace {

constexpr u32 longest_helper = 12;  // In lines.

// From the name of the function that is called to the end of the file.
Excerpt call_on_line(const SourceReader& reader, const SourceLine& where, std::size_t turn,
                     FunctionRef<bool(const Excerpt&)> is_call) {
    const Excerpt line = reader.at(where);
    std::vector<std::size_t> calls;
    for (std::size_t at = 0; at < line.size(); ++at)
        if (is_call(line.part(at))) calls.push_back(at);
    return calls.empty() ? Excerpt() : line.lines(where.line).part(calls[turn % calls.size()]);
}

// The variable that the code begins with, and its members but not a method: "grid->cells", or "d[i]" with `elements`.
std::string leading_variable(const Excerpt& code, bool elements) {
    if (code[0].text == "(") return leading_variable(code.within(0), elements);
    std::size_t end = is_word(code[0].kind) ? 1 : 0;
    while (end != 0) {
        if (elements && code[end].text == "[") {
            end = closing_bracket(code.tokens(), end) + 1;
        } else if (is_among(code[end].text, " . -> ") && code[end + 2].text != "(") {
            end += 2;
        } else {
            break;
        }
    }
    return code.part(0, end).text();
}

// The first that is no cast's type and no function.
std::string first_variable(const Excerpt& code, bool elements) {
    for (std::size_t at = 0; at < code.size(); ++at) {
        const bool cast = code[at + 1].text == "*" && is_among(code[at + 2].text, " ) > ");
        if (code[at].kind == TokenKind::identifier && !cast && !is_among(code[at + 1].text, " ( < :: "))
            return leading_variable(code.part(at), elements);
    }
    return {};
}

// The one whose address is taken in the first argument.
std::string output_variable(const Excerpt& call) {
    std::size_t at = 0;
    while (at < call.size() && !is_among(call[at].text, " & , ; ")) ++at;
    return call[at].text == "&" ? leading_variable(call.part(at + 1), true) : "";
}

// The one on the left of a line's only assignment from a call.
std::string assigned_from_call(const Excerpt& line) {
    const std::size_t equals = line.find("=");
    if (equals == 0 || equals == line.size() || line.part(equals + 1).has("=") || line.find("(") < equals) return {};
    std::size_t begin = equals - 1;
    while (begin > 0 && !line[begin].spaced && line[begin - 1].text != "*") --begin;
    return leading_variable(line.part(begin), true);
}

bool is_returned_soon(const Excerpt& code, std::string_view name) {
    for (std::size_t at = 0; at < code.size() && (code[at].text != "}" || code[at].column != 1); ++at)
        if (code[at].text == "return" && code.part(at, code.find(";", at)).has(name)) return true;
    return false;
}

std::string variable_passed(const SourceReader& reader, const SourceLine& where, std::size_t turn,
                            std::string_view function, std::size_t argument) {
    const auto is_call = [&](const Excerpt& code) { return code[0].text == function && code[1].text == "("; };
    return first_variable(call_on_line(reader, where, turn, is_call).within(1).item(argument), false);
}

// The nearest line above that is not indented, which heads the function if that is short.
Excerpt helper_heading(const SourceReader& reader, SourceLine where) {
    for (u32 count = 0; count < longest_helper && where.line > 0; ++count, --where.line)
        if (Excerpt line = reader.at(where); line[0].column == 1) return line;
    return Excerpt();
}

// Which argument of a copy is the host's pointer.
std::optional<std::size_t> host_argument(std::string_view function, bool to_device) {
    if (is_among(function, " cudaMemcpy2D cudaMemcpy2DAsync ")) return to_device ? 2 : 0;
    if (is_among(function, " cudaMemcpy cudaMemcpyAsync ") || function.find("Symbol") != function.npos)
        return to_device ? 1 : 0;
    if (!function.starts_with("cublas")) return std::nullopt;
    return (function.find("Matrix") != function.npos ? 3 : 2) + (to_device ? 0 : 2);
}

}  // namespace

std::string allocated_name(const SourceReader& reader, const WrittenCall& call) {
    if (call.callers.empty()) return {};
    const SourceLine& where = call.callers[0];
    // A macro that wraps the function may be named after it.
    const Excerpt code = call_on_line(reader, where, call.turn,
                                      [&](const Excerpt& rest) { return rest.part(0, 1).mentions(call.function); });
    if (call.function == "cudaHostRegister") return first_variable(code.within(1).item(0), true);
    std::string name = output_variable(code);
    if (code.size() == 0 || call.callers.size() < 2) return name;
    const Excerpt outer = reader.at(call.callers[1]);
    if (name.empty()) return std::ranges::count(outer.tokens(), "&", &Token::text) == 1 ? output_variable(outer) : "";
    // A helper's own name for it would be the same for every array.
    return is_returned_soon(code.lines(where.line, where.line + longest_helper - 1), name) ? assigned_from_call(outer)
                                                                                           : name;
}

std::string copied_host_name(const SourceReader& reader, const WrittenCall& call, bool to_device) {
    const auto& [function, callers, turn] = call;
    const std::optional<std::size_t> place = host_argument(function, to_device);
    if (callers.empty() || !place) return {};
    std::string name = variable_passed(reader, callers[0], turn, function, *place);
    const Excerpt heading = callers.size() > 1 ? helper_heading(reader, callers[0]) : Excerpt();
    const std::size_t open = heading.find("(");
    const Excerpt parameters = heading.within(open);
    for (std::size_t index = 0; parameters.item(index).size() != 0; ++index) {
        if (!parameters.item(index).has(name)) continue;
        const std::string passed = variable_passed(reader, callers[1], turn, heading[open - 1].text, index);
        return passed.empty() ? name : passed;
    }
    return name;
}

std::optional<ElementType> declared_element(const Sources& sources, std::string_view name) {
    if (!is_identifier(name)) return std::nullopt;
    for (const SourceFile& file : sources) {
        const Excerpt code(file.text);
        const std::size_t first = code.find(name);
        if (first == code.size()) continue;
        std::size_t at = first;
        while (at > 0 && !is_among(code[at - 1].text, " ; { } ")) --at;
        if (code.part(at, first).has("__global__") || code.part(at, first).has("void")) break;
        while (at < first && code[at].kind != TokenKind::type) ++at;
        std::size_t end = at;
        while (end < first && code[end].kind == TokenKind::type) ++end;
        return builtin_type(code.part(at, end).text());
    }
    return std::nullopt;
}

Excerpt code_between(const SourceReader& reader, const SourceLine& after, const SourceLine& before) {
    constexpr u32 farthest = 60;
    if (before.known() && before.file != after.file) return Excerpt();
    return reader.at(after).lines(after.line + 1,
                                  std::min(before.known() ? before.line : ~0U, after.line + farthest) - 1);
}

u32 line_printing(const Excerpt& code, std::string_view output) {
    // A format that opens with a conversion fits any output, so it comes second.
    u32 possible = 0;
    for (std::size_t at = 0; at < code.size();) {
        const Excerpt line = code.lines(code[at].line, code[at].line);
        at += line.size();
        const auto literal = std::ranges::find(line.tokens(), TokenKind::string, &Token::kind);
        if (literal == line.tokens().end() || !(line.has("printf") || line.has("puts") || line.has("cout"))) continue;
        const std::string_view start = literal->text.substr(1, literal->text.find_first_of("%\\\"", 1) - 1);
        if (!start.empty() && output.starts_with(start)) return literal->line;
        if (start.empty() && possible == 0) possible = literal->line;
    }
    return possible;
}

}  // namespace warpchalk::inspect
