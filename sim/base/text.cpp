#include "sim/base/text.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace warpchalk {

AfterNumber read_number(std::string_view text, f64& number) {
#ifdef __cpp_lib_to_chars
    const char* const begin = std::to_address(text.begin());
    const auto [end, error] = std::from_chars(begin, begin + text.size(), number);
    return {{end, begin + text.size()}, error};
#else
    // Emscripten's library has only strtod, which would also take blanks, a plus and hexadecimal. It has no locales.
    const std::string digits(text.starts_with('+') ? "" : text.substr(0, text.find_first_of(" \t\n\v\f\rxX")));
    char* end = nullptr;
    errno = 0;
    const f64 read = std::strtod(digits.c_str(), &end);
    const std::string_view rest = text.substr(static_cast<std::size_t>(end - digits.c_str()));
    if (rest.size() == text.size()) return {rest, std::errc::invalid_argument};
    if (errno == ERANGE && (read == 0 || std::isinf(read))) return {rest, std::errc::result_out_of_range};
    number = read;
    return {rest};
#endif
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

std::string capitalised(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

std::string_view without_outer_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

void replace_each(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

std::string markup_text(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        const bool is_markup = std::string_view("<>&\"").find(letter) != std::string_view::npos;
        safe += is_markup ? "&#" + std::to_string(int{letter}) + ';' : std::string(1, letter);
    }
    return safe;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    pieces.push_back(text);
    return pieces;
}

std::vector<std::string> words_between(std::string_view text, std::string_view separators) {
    std::vector<std::string> words;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of(separators), text.size());
        if (end > 0) words.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return words;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

}  // namespace warpchalk
