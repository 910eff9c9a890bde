#include "sim/isa/format_text.hpp"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <optional>

#include <fmt/format.h>

namespace warpchalk {
namespace {

constexpr int widest_field = 65'535;

// %[flags][width][.precision][length]letter
struct FormatSpecifier {
    std::string flags;
    int width = 0;
    int precision = -1;
    std::string_view length;
    char letter = 0;

    template <class Value>
    std::string print(std::string_view conversion, Value value) const {
        static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
        const locale_t previous = uselocale(c_locale);
        const std::string format = fmt::format("%{}*.*{}", flags, conversion);
        // The longest double has 309 digits before its point.
        std::string text(static_cast<std::size_t>(std::abs(width) + std::max(precision, 0) + 330), '\0');
        const int size = std::snprintf(text.data(), text.size(), format.c_str(), width, precision, value);
        uselocale(previous);
        text.resize(static_cast<std::size_t>(std::max(size, 0)));
        return text;
    }
};

std::string_view take_characters(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return taken;
}

bool take_character(std::string_view& text, char character) {
    const bool is_there = text.starts_with(character);
    if (is_there) text.remove_prefix(1);
    return is_there;
}

int take_field_size(std::string_view& text, FormatArguments& arguments) {
    if (take_character(text, '*')) return std::clamp(static_cast<int>(arguments.next(4)), -widest_field, widest_field);
    int size = 0;
    for (const char digit : take_characters(text, "0123456789")) size = std::min(10 * size + digit - '0', widest_field);
    return size;
}

FormatSpecifier take_specifier(std::string_view& text, FormatArguments& arguments) {
    FormatSpecifier specifier{std::string{take_characters(text, "-+ #0")}, take_field_size(text, arguments)};
    if (take_character(text, '.')) specifier.precision = take_field_size(text, arguments);
    specifier.length = take_characters(text, "hlLjzt");
    if (!text.empty()) {
        specifier.letter = text.front();
        text.remove_prefix(1);
    }
    return specifier;
}

std::string print_integer(const FormatSpecifier& specifier, FormatArguments& arguments) {
    if (specifier.length.empty() || specifier.length == "h" || specifier.length == "hh")
        return specifier.print(std::string{specifier.length} + specifier.letter, static_cast<u32>(arguments.next(4)));
    return specifier.print(std::string{"ll"} + specifier.letter, static_cast<unsigned long long>(arguments.next(8)));
}

std::string print_string(const FormatSpecifier& specifier, std::string text) {
    const auto width = static_cast<std::size_t>(std::abs(specifier.width));
    const bool pads_right = specifier.width < 0 || specifier.flags.find('-') != std::string::npos;
    return text.insert(pads_right ? text.size() : 0, width - std::min(width, text.size()), ' ');
}

std::optional<std::string> print_argument(const FormatSpecifier& specifier, FormatArguments& arguments) {
    const char letter = specifier.letter;
    if (std::string_view{"diouxX"}.find(letter) != std::string_view::npos) return print_integer(specifier, arguments);
    if (std::string_view{"aAeEfFgG"}.find(letter) != std::string_view::npos)
        return specifier.print({&letter, 1}, std::bit_cast<f64>(arguments.next(8)));
    if (letter == '%') return "%";
    if (letter == 'c') return print_string(specifier, std::string(1, static_cast<char>(arguments.next(4))));
    if (letter != 's' && letter != 'p') return std::nullopt;
    const Address address = arguments.next(8);
    if (address == 0) return print_string(specifier, letter == 'p' ? "(nil)" : "(null)");
    if (letter == 'p') return print_string(specifier, fmt::format("{:#x}", address));
    const std::size_t most =
        specifier.precision < 0 ? std::string::npos : static_cast<std::size_t>(specifier.precision);
    return print_string(specifier, arguments.string_at(address, most));
}

}  // namespace

std::string format_text(std::string_view format, FormatArguments& arguments) {
    std::string text;
    for (std::size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
        text += format.substr(0, percent);
        const std::string_view start = format.substr(percent);
        format = start.substr(1);
        const auto printed = print_argument(take_specifier(format, arguments), arguments);
        text += printed ? *printed : start.substr(0, start.size() - format.size());
    }
    return text += format;
}

}  // namespace warpchalk
