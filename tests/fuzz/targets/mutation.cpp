#include <algorithm>
#include <array>
#include <cctype>

#include "tests/fuzz/targets/targets.hpp"

namespace warpchalk::fuzz {
namespace {

constexpr auto awkward_numbers = std::to_array<std::string_view>({"0",           "1",
                                                                  "2",           "3",
                                                                  "7",           "16",
                                                                  "31",          "32",
                                                                  "33",          "64",
                                                                  "255",         "1024",
                                                                  "65536",       "2147483647",
                                                                  "2147483648",  "4294967295",
                                                                  "4294967296",  "9223372036854775807",
                                                                  "-1",          "-4",
                                                                  "-2147483648", "-9223372036854775808"});

constexpr auto other_words = std::to_array<std::string_view>(
    {"b8",  "u8",  "s16", "b32",  "s32", "u64",  "s64",  "f16",    "f32",    "f64",   "pred",  "v2",    "v4",  "add",
     "div", "rem", "shl", "bfe",  "mad", "ld",   "st",   "global", "shared", "local", "const", "param", "ret", "exit",
     "cvt", "mov", "red", "atom", "bar", "prmt", "lop3", "mul",    "abs",    "neg",   "min",   "shr",   "bfi", "wide"});

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '%' || letter == '$';
}

std::string_view word_from(std::string_view text, std::size_t place) {
    while (place < text.size() && !is_word_letter(text[place])) ++place;
    std::size_t end = place;
    while (place > 0 && is_word_letter(text[place - 1])) --place;
    while (end < text.size() && is_word_letter(text[end])) ++end;
    return text.substr(place, end - place);
}

std::string_view line_around(std::string_view text, std::size_t place) {
    const std::size_t begin = text.rfind('\n', place) + 1;
    return text.substr(begin, std::min(text.find('\n', begin), text.size() - 1) + 1 - begin);
}

}  // namespace

std::string mutated(std::string input, bool is_text, std::mt19937_64& random) {
    if (input.empty()) return "0";
    const auto anywhere = [&] { return static_cast<std::size_t>(random() % input.size()); };
    const auto one_of = [&](const auto& choices) { return choices[random() % choices.size()]; };
    const auto replace = [&](std::string_view part, std::string_view by) {
        return std::string(input).replace(static_cast<std::size_t>(part.data() - input.data()), part.size(), by);
    };
    if (!is_text || random() % 16 == 0) {
        char& byte = input[anywhere()];
        byte =
            static_cast<char>(random() % 2 == 0 ? random() : static_cast<unsigned char>(byte) ^ (1U << random() % 8));
        return input;
    }
    if (random() % 4 == 0) {
        const std::string_view line = line_around(input, anywhere());
        const std::string other(line_around(input, anywhere()));
        return replace(line, random() % 2 == 0 ? "" : other + std::string(line));
    }
    const std::string_view word = word_from(input, anywhere());
    if (word.empty()) return input;
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) return replace(word, one_of(awkward_numbers));
    if (word.front() != '%' && random() % 2 == 0) return replace(word, one_of(other_words));
    // A register is best replaced by another of its kind.
    std::string_view other;
    for (int tries = 0; tries < 50 && other.substr(0, 2) != word.substr(0, 2); ++tries)
        other = word_from(input, anywhere());
    return replace(word, other);
}

}  // namespace warpchalk::fuzz
