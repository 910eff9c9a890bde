#include "sim/source/launcher.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/source/c_syntax.hpp"

namespace warpchalk::inspect {
namespace {

constexpr std::size_t most_launcher_parameters = 32;

using TokenSpan = std::span<const CodeToken>;

bool has_sites_name(std::string_view function) {
    return function == "solve" || function == "solution";
}

// The names of the host's functions that are declared with C linkage. LeetGPU's older files leave that out.
std::set<std::string_view> c_functions_in(TokenSpan tokens) {
    std::set<std::string_view> names;
    std::vector<bool> c_blocks;
    bool says_c = false;
    bool is_callable = true;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const std::string_view text = tokens[at].text;
        if (text == "{") c_blocks.push_back(at > 0 && tokens[at - 1].text == "\"C\"");
        if (text == "}" && !c_blocks.empty()) c_blocks.pop_back();
        says_c = text == "\"C\"" || (says_c && !is_among(text, " ; { } "));
        is_callable =
            is_among(text, " ; { } ") || (is_callable && !is_among(text, " __global__ __device__ static inline "));
        if (is_callable && tokens[at + 1].text == "(" &&
            (c_blocks.empty() ? says_c || has_sites_name(text) : c_blocks.back()))
            names.insert(text);
    }
    return names;
}

// From an opening bracket to its partner, split at its own commas.
std::vector<TokenSpan> items_from(TokenSpan tokens, std::size_t open) {
    std::vector<TokenSpan> items;
    int depth = 0;
    for (std::size_t at = open, start = open + 1; at < tokens.size(); ++at) {
        depth += is_among(tokens[at].text, " ( [ { ") ? 1 : is_among(tokens[at].text, " ) ] } ") ? -1 : 0;
        if (depth > 1 || (depth == 1 && tokens[at].text != ",")) continue;
        items.push_back(tokens.subspan(start, at - start));
        start = at + 1;
        if (depth == 0) break;
    }
    return items;
}

bool has_token(TokenSpan tokens, std::string_view text) {
    return std::ranges::count(tokens, text, &CodeToken::text) != 0;
}

bool is_copied_as_hosts(TokenSpan body, std::string_view name) {
    for (std::size_t at = 0; at + 1 < body.size(); ++at) {
        if (!is_among(body[at].text, " cudaMemcpy cudaMemcpyAsync ")) continue;
        const std::vector<TokenSpan> arguments = items_from(body, at + 1);
        if (arguments.size() < 4) continue;
        if ((has_token(arguments[3], "cudaMemcpyHostToDevice") && has_token(arguments[1], name)) ||
            (has_token(arguments[3], "cudaMemcpyDeviceToHost") && has_token(arguments[0], name)))
            return true;
    }
    return false;
}

bool calls_cuda(TokenSpan body) {
    const auto is_launch = [](const CodeToken& one, const CodeToken& next) {
        return one.text == "<<" && next.text == "<";
    };
    const auto is_cudas = [](const CodeToken& token) {
        return token.text.starts_with("cuda") || token.text.starts_with("cublas") ||
               is_among(token.text, " thrust cub ");
    };
    return std::ranges::adjacent_find(body, is_launch) != body.end() || std::ranges::any_of(body, is_cudas);
}

std::optional<LauncherParameter> launcher_parameter(const Declaration& declaration, TokenSpan body) {
    using Kind = LauncherParameter::Kind;
    LauncherParameter parameter{.name = std::string(declaration.name)};
    std::size_t levels = 0;
    const TypeSpec* type = &declaration.type;
    for (int aliases = 0;; type = &type->named->type) {
        if (type->is_reference || !type->pointee_extents.empty() || ++aliases > 8) return std::nullopt;
        levels += type->pointers + type->extents.size();
        parameter.is_const = parameter.is_const || type->is_const;
        if (type->named == nullptr || type->named->kind != Declaration::Kind::alias) break;
    }
    if (type->name == "cudaStream_t" && levels == 0) return LauncherParameter{Kind::stream, parameter.name};
    const std::optional<ElementType> element = builtin_type(type->name.substr(type->name.starts_with("std::") ? 5 : 0));
    if (!element || levels > 1 || (levels == 0 && !element->fields.empty())) return std::nullopt;
    parameter.type = *element;
    if (levels == 1) parameter.kind = is_copied_as_hosts(body, parameter.name) ? Kind::host_array : Kind::device_array;
    return parameter;
}

std::optional<Launcher> as_launcher(const Syntax& syntax, const SourceFunction& function,
                                    std::span<const Declaration* const> parameters) {
    const TokenSpan tokens = syntax.tokens;
    std::size_t open = parameters.front()->token;
    while (open > 1 && tokens[open - 1].text != function.name) --open;
    if (items_from(tokens, open).size() != parameters.size() || parameters.size() > most_launcher_parameters)
        return std::nullopt;
    const TokenSpan rest = tokens.subspan(parameters.back()->token);
    const auto brace = static_cast<std::size_t>(std::ranges::find(rest, "{", &CodeToken::text) - rest.begin());
    const std::vector<TokenSpan> parts = items_from(rest, brace);
    const TokenSpan body = parts.empty() ? TokenSpan{} : TokenSpan(parts.front().begin(), parts.back().end());
    if (!has_sites_name(function.name) && !calls_cuda(body)) return std::nullopt;
    Launcher launcher{std::string(function.name), function.first_line};
    for (const Declaration* declaration : parameters) {
        std::optional<LauncherParameter> parameter = launcher_parameter(*declaration, body);
        if (!parameter) return std::nullopt;
        launcher.parameters.push_back(std::move(*parameter));
    }
    return launcher;
}

}  // namespace

std::optional<Launcher> launcher_in(std::string_view text) {
    if (text.find("\"C\"") == std::string_view::npos && text.find("sol") == std::string_view::npos) return std::nullopt;
    const Sources sources{{.name = "source", .text = std::string(text)}};
    const Syntax syntax = parse_sources(sources);
    if (std::ranges::count(syntax.functions, "main", &SourceFunction::name) != 0) return std::nullopt;
    const std::set<std::string_view> c_functions = c_functions_in(syntax.tokens);
    std::map<const SourceFunction*, std::vector<const Declaration*>> parameters;
    for (const Declaration& declaration : syntax.declarations)
        if (declaration.kind == Declaration::Kind::parameter) parameters[declaration.function].push_back(&declaration);
    std::set<std::string_view> called;
    for (const Expr& expression : syntax.expressions)
        if (expression.kind == Expr::Kind::call) called.insert(expression.operands.front()->text);

    std::optional<Launcher> chosen;
    std::vector<std::string> uncalled;
    for (const SourceFunction& function : syntax.functions) {
        if (!c_functions.contains(function.name) || !parameters.contains(&function)) continue;
        std::optional<Launcher> launcher = as_launcher(syntax, function, parameters.at(&function));
        if (launcher && has_sites_name(launcher->name)) return launcher;
        if (!launcher || called.contains(function.name)) continue;
        if (chosen) uncalled.push_back(chosen->name);
        chosen = std::move(launcher);
    }
    if (chosen) chosen->others = std::move(uncalled);
    return chosen;
}

}  // namespace warpchalk::inspect
