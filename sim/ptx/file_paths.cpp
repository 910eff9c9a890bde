#include "sim/ptx/file_paths.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::ptx {
namespace {

constexpr std::string_view include_folder = "/include/";

bool names_a_source(std::string_view text) {
    constexpr std::array endings{".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".inl"};
    return text.find_first_of("\n%") == std::string_view::npos &&
           (text.find(include_folder) != std::string_view::npos ||
            std::ranges::any_of(endings, [&](const char* ending) { return has_extension(text, ending); }));
}

// `bytes` is a string literal's initialiser, such as "47, 116, 109".
std::string portable_literal(std::string_view bytes) {
    std::string text;
    for (const std::string_view number : split(bytes, ", "))
        text += static_cast<char>(number_in<u8>(number).value_or(0));
    const std::string_view path = text.c_str();
    if (!names_a_source(path)) return std::string(bytes);
    std::vector<u8> kept(text.size());
    std::ranges::copy(portable_path(path), kept.begin());
    return fmt::to_string(fmt::join(kept, ", "));
}

}  // namespace

std::vector<std::string_view> file_directives(std::string_view ptx) {
    std::vector<std::string_view> paths;
    for (std::size_t at = ptx.find(".file"); at != std::string_view::npos; at = ptx.find(".file", at + 1)) {
        const std::string_view line = ptx.substr(at, ptx.find('\n', at) - at);
        const std::size_t open = line.find('"');
        const std::size_t close = line.rfind('"');
        if (open < close) paths.push_back(line.substr(open + 1, close - open - 1));
    }
    return paths;
}

std::string_view portable_path(std::string_view path) {
    if (!path.starts_with('/')) return path;
    const std::size_t include = path.rfind(include_folder);
    return path.substr(include != std::string_view::npos ? include + include_folder.size() : path.rfind('/') + 1);
}

std::string portable_file(std::string_view path) {
    return fmt::format("{}{}", path.starts_with('/') ? "/" : "", portable_path(path));
}

std::string without_local_paths(std::string_view ptx) {
    std::string text;
    text.reserve(ptx.size());
    // The debug information spells a string as decimal bytes, over several lines, and ends it with a line of its own.
    bool in_debug_path = false;
    for (const std::string_view line : split_lines(ptx)) {
        const auto replace = [&](std::string_view part, std::string_view with) {
            const auto start = static_cast<std::size_t>(part.data() - line.data());
            text.append(line.substr(0, start)).append(with).append(line.substr(start + part.size()));
        };
        in_debug_path = line.starts_with(".b8 47,") || (in_debug_path && line.starts_with(".b8 ") && line != ".b8 0");
        const std::size_t literal = line.find("= {47, ");
        if (in_debug_path) {
            text += fmt::format(".b8 {}", fmt::join(std::vector<int>(std::ranges::count(line, ',') + 1, '/'), ","));
        } else if (literal != std::string_view::npos && line.find(" $str") < literal && line.ends_with("};")) {
            const std::string_view bytes = line.substr(literal + 3, line.size() - literal - 5);
            replace(bytes, portable_literal(bytes));
        } else if (const auto paths = file_directives(line); !paths.empty()) {
            replace(paths.front(), portable_file(paths.front()));
        } else {
            text += line;
        }
        text += '\n';
    }
    text.pop_back();
    return text;
}

}  // namespace warpchalk::ptx
