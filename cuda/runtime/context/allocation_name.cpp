#include "cuda/runtime/context/allocation_name.hpp"

#include <algorithm>
#include <map>

namespace warpchalk::runtime {
namespace {

constexpr std::size_t not_found = std::string_view::npos;
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool is_name_letter(char letter) {
    return name_letters.find(letter) != not_found;
}

// The variable, member or element that the text begins with: "d_a", "grid->cells", "d[i]".
std::string_view leading_lvalue(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t("), text.size()));
    std::size_t end = 0;
    while (end < text.size()) {
        if (text.substr(end).starts_with("->")) {
            end += 2;
        } else if (text[end] == '[' && text.find(']', end) != not_found) {
            end = text.find(']', end) + 1;
        } else if (is_name_letter(text[end]) || text[end] == '.') {
            ++end;
        } else {
            break;
        }
    }
    return text.substr(0, end);
}

// The variable whose address is taken in the first argument of the call that the text begins with.
std::string_view first_output_argument(std::string_view text) {
    const std::string_view argument = text.substr(0, text.find_first_of(",;"));
    const std::size_t ampersand = argument.find('&');
    return ampersand == not_found ? std::string_view{} : leading_lvalue(argument.substr(ampersand + 1));
}

// Several calls on one line take turns.
std::string_view call_text(const HostCallSite& site, std::string_view line) {
    static std::map<SourceLine, std::size_t> turns;
    const std::string& name = site.call;
    std::vector<std::string_view> calls;
    for (std::size_t at = line.find(name); at != not_found; at = line.find(name, at + 1))
        calls.push_back(line.substr(at));
    return calls.empty() ? std::string_view{} : calls[turns[site.where()]++ % calls.size()];
}

bool is_returned_soon(std::string_view name, SourceLine where, const UserSources& sources) {
    constexpr u32 helper_lines = 12;
    for (u32 count = 0; count < helper_lines; ++count, ++where.line) {
        const std::string_view line = sources.text_of(where);
        const std::size_t keyword = line.find("return ");
        if (keyword != not_found && line.find(name, keyword + 6) != not_found) return true;
        if (line.starts_with('}')) break;
    }
    return false;
}

// The variable on the left of a line's only assignment from a call.
std::string_view assigned_variable(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (equals == not_found || line.find('=', equals + 1) != not_found || line.find('(') < equals) return {};
    const std::string_view left = line.substr(0, line.find_last_not_of(" \t", equals - 1) + 1);
    return leading_lvalue(left.substr(left.find_last_of(" \t*") + 1));
}

}  // namespace

std::string allocation_name(const HostCallSite& site, const UserSources& sources) {
    const std::string_view text = call_text(site, sources.text_of(site.where()));
    if (text.empty()) return {};
    if (site.call == "cudaHostRegister") return std::string{leading_lvalue(text.substr(site.call.size()))};
    const std::string_view name = first_output_argument(text);
    if (site.callers.size() < 2) return std::string{name};
    const std::string_view outer = sources.text_of(site.callers[1]);
    if (name.empty()) return std::string{std::ranges::count(outer, '&') == 1 ? first_output_argument(outer) : ""};
    // A helper's own name for it would be the same for every array.
    return std::string{is_returned_soon(name, site.where(), sources) ? assigned_variable(outer) : name};
}

}  // namespace warpchalk::runtime
