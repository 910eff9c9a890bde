#include "sim/base/terminal_text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace warpchalk {
namespace {

constexpr char32_t replacement_character = 0xfffd;

struct Utf8Character {
    char32_t code = replacement_character;
    std::size_t bytes = 1;
};

Utf8Character first_utf8_character(std::string_view text) {
    const auto lead = static_cast<u8>(text.front());
    const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
    if (bytes == 0) return {lead, 1};
    if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
    char32_t code = lead & (0x7fU >> bytes);
    for (const char next : text.substr(1, bytes - 1)) {
        if ((next & 0xc0) != 0x80) return {};
        code = code << 6 | (next & 0x3f);
    }
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    if (code < least[bytes] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return {};
    return {code, bytes};
}

std::size_t columns_taken(char32_t code) {
    if (code >= 0x300 && code <= 0x36f) return 0;
    const bool wide = (code >= 0x2e80 && code <= 0xa4cf) || (code >= 0xac00 && code <= 0xd7a3) ||
                      (code >= 0xff01 && code <= 0xff60) || code >= 0x1f300;
    return wide ? 2 : 1;
}

}  // namespace

bool is_capable_terminal(int descriptor) {
    const char* kind = std::getenv("TERM");
    return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Palette Palette::for_descriptor(int descriptor) {
    const char* refusal = std::getenv("NO_COLOR");
    return {is_capable_terminal(descriptor) && (refusal == nullptr || *refusal == '\0')};
}

std::string Palette::paint(Ink ink, std::string_view text) const {
    constexpr std::array codes{"1", "2", "1;31", "1;33", "1;32", "1;36"};
    if (!coloured || text.empty()) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(ink)], text);
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto [code, bytes] = first_utf8_character(text);
        if (code == '\t' || code == '\n' || code == '\r') {
            result += ' ';
        } else if (code < ' ' || (code >= 0x7f && code < 0xa0) || code == replacement_character) {
            result += "\xef\xbf\xbd";
        } else {
            result += text.substr(0, bytes);
        }
        text.remove_prefix(bytes);
    }
    return result;
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const auto [code, bytes] = first_utf8_character(text);
        width += columns_taken(code);
        text.remove_prefix(bytes);
    }
    return width;
}

std::string shortened(std::string_view text, std::size_t width) {
    constexpr std::string_view ellipsis = "...";
    std::string result = printable(text);
    if (display_width(result) <= width) return result;
    std::size_t end = 0;
    for (std::size_t used = ellipsis.size(); end < result.size();) {
        const auto [code, bytes] = first_utf8_character(std::string_view(result).substr(end));
        used += columns_taken(code);
        if (used > width) break;
        end += bytes;
    }
    return result.replace(end, std::string::npos, ellipsis);
}

std::string wrapped(std::string_view lead, std::string_view text, std::size_t width) {
    const std::string clean = printable(text);
    const std::size_t indent = display_width(lead);
    std::string result(lead);
    std::size_t column = indent;
    for (std::string_view rest = clean; !rest.empty();) {
        std::string_view word = rest.substr(0, rest.find(' ', 1));  // With the space before it.
        rest.remove_prefix(word.size());
        if (column > indent && column + display_width(word) > width) {
            result += '\n' + std::string(indent, ' ');
            column = indent;
            word.remove_prefix(1);
        }
        result += word;
        column += display_width(word);
    }
    return result + '\n';
}

}  // namespace warpchalk
