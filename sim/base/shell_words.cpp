#include "sim/base/shell_words.hpp"

#include <fmt/format.h>

#include <utility>

#include "sim/base/error.hpp"

namespace warpchalk {

std::string shell_word(std::string_view word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
    std::string quoted = "'";
    for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    return quoted + "'";
}

std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char next = text[at];
        if (quote == 0 && std::string_view{" \t\r\n"}.find(next) != std::string_view::npos) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        if (next == '\\' && quote != '\'' && at + 1 < text.size()) {
            words.back() += text[++at];
        } else if (quote == 0 ? next == '"' || next == '\'' : next == quote) {
            quote = quote == 0 ? next : '\0';
        } else {
            words.back() += next;
        }
    }
    if (quote != 0) throw InputError(fmt::format("A quotation mark is not closed in: {}", text));
    return words;
}

}  // namespace warpchalk
