// Plain work on strings. Nothing here depends on the locale.
#pragma once

#include <charconv>
#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

// Both change only ASCII letters.
std::string lower_case(std::string_view text);
std::string capitalised(std::string text);

std::string_view without_outer_blanks(std::string_view text);
void replace_each(std::string& text, std::string_view from, std::string_view to);
// So that it stays text in an element or a quoted attribute of XML or HTML.
std::string markup_text(std::string_view text);

// One more than there are separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
inline std::vector<std::string_view> split_lines(std::string_view text) {
    return split(text, "\n");
}
// What lies between any of these characters, where that is not empty.
std::vector<std::string> words_between(std::string_view text, std::string_view separators);
// Removes the first line and its line break, and gives the line.
std::string_view take_line(std::string_view& text);

struct AfterNumber {
    std::string_view rest;
    std::errc error{};

    bool is_end() const { return error == std::errc{} && rest.empty(); }
};

// Reads the number with which the text starts, as std::from_chars does.
template <std::integral Number>
AfterNumber read_number(std::string_view text, Number& number, int base = 10) {
    const char* const begin = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(begin, begin + text.size(), number, base);
    return {{end, begin + text.size()}, error};
}
AfterNumber read_number(std::string_view text, f64& number);

// Empty unless all of the text is one number that fits.
template <typename Number>
std::optional<Number> number_in(std::string_view text) {
    Number number{};
    if (!read_number(text, number).is_end()) return std::nullopt;
    return number;
}

constexpr bool is_continuation(char utf8_byte) {
    return (static_cast<u8>(utf8_byte) & 0xc0U) == 0x80U;
}

}  // namespace warpchalk
