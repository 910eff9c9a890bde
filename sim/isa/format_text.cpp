#include "sim/isa/format_text.hpp"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <deque>
#include <optional>
#include <vector>

#include <fmt/format.h>

namespace warpchalk {
namespace {

constexpr int widest_field = 65'535;
constexpr std::size_t most_arguments = 32;
constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view integer_letters = "diouxX";
constexpr std::string_view float_letters = "aAeEfFgG";

bool is_among(char letter, std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
}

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

// The device reads a format to store its arguments, and the host to print them. They do not quite agree.
enum class FormatReader : u8 { device, host };

// %[flags][width][.precision][length]letter, as C reads it. A width or precision may be "*".
struct FormatSpecifier {
    std::string_view flags;
    std::string_view width;
    std::optional<std::string_view> precision;
    std::string_view length;
    char letter = 0;

    // `text` begins after the percent sign.
    explicit FormatSpecifier(std::string_view& text) : flags(take_characters(text, "-+ #0'")) {
        const auto take_size = [&] { return take_character(text, '*') ? "*" : take_characters(text, decimal_digits); };
        width = take_size();
        if (take_character(text, '.')) precision = take_size();
        length = take_characters(text, "hlLjzt");
        if (text.empty()) return;
        letter = text.front();
        text.remove_prefix(1);
    }

    bool is_float() const { return is_among(letter, float_letters); }
    bool takes_argument() const { return is_float() || is_among(letter, integer_letters) || is_among(letter, "csp"); }
    bool has_known_form(FormatReader reader) const {
        const bool known_length = length.empty() || length == "h" || length == "l" || length == "ll" ||
                                  (length == "hh" && reader == FormatReader::host);
        return known_length && precision != "*" && !is_among('\'', flags);
    }
    u32 argument_bytes() const { return is_float() || is_among(letter, "sp") || length.starts_with('l') ? 8 : 4; }
};

// A piece of the format, which ends with the one conversion that is given arguments.
struct FormatPiece {
    std::string_view text;
    std::optional<FormatSpecifier> last;  // None after "%%".
};

// Leaves in `format` what comes after the last piece.
std::vector<FormatPiece> take_pieces(std::string_view& format, FormatReader reader) {
    std::vector<FormatPiece> pieces;
    for (std::size_t from = 0, percent = 0; (percent = format.find('%', from)) != std::string_view::npos;) {
        std::string_view rest = format.substr(percent + 1);
        std::optional<FormatSpecifier> last;
        if (!take_character(rest, '%')) last.emplace(rest);
        if (last && !(last->takes_argument() && last->has_known_form(reader))) {
            const bool is_percent_sign =
                reader == FormatReader::host && last->letter == '%' && last->has_known_form(reader);
            from = is_percent_sign ? format.size() - rest.size() : percent + 1;
            continue;
        }
        pieces.push_back({format.substr(0, format.size() - rest.size()), last});
        format = rest;
        from = 0;
    }
    return pieces;
}

struct PassedValue {
    u64 bits = 0;
    char letter = 'd';  // Of the conversion that it was passed for.
};

// The device stores at most 32 arguments, and none for `%hhd`; but the host takes one for every piece. So the later
// ones move up, and the last are read from the format, which is stored next.
class StoredArguments {
public:
    StoredArguments(std::string_view format, FormatArguments& arguments) : format_(format) {
        const auto store = [&](u32 bytes) {
            if (values_.size() < most_arguments) values_.push_back(arguments.next(bytes));
        };
        for (const auto& [text, last] : take_pieces(format, FormatReader::device)) {
            if (!last) continue;
            if (last->width == "*") store(4);
            store(last->argument_bytes());
        }
    }

    std::deque<PassedValue> take_for(const FormatPiece& piece) {
        std::deque<PassedValue> passed;
        if (piece.last && piece.last->width == "*") passed.push_back({take(4)});
        if (piece.last) passed.push_back({take(piece.last->argument_bytes()), piece.last->letter});
        return passed;
    }

private:
    u64 take(u32 bytes) {
        if (taken_ < values_.size()) return values_[taken_++];
        u64 bits = 0;
        format_.copy(reinterpret_cast<char*>(&bits), bytes);
        format_.remove_prefix(std::min(format_.size(), sizeof bits));
        return bits;
    }

    std::vector<u64> values_;
    std::size_t taken_ = 0;
    std::string_view format_;
};

// The host's printf, in the C locale.
class PiecePrinter {
public:
    PiecePrinter(std::deque<PassedValue> passed, FormatArguments& strings)
        : passed_(std::move(passed)), strings_(strings) {}

    std::string print_all(std::string_view format) {
        std::string text;
        for (std::size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
            text += format.substr(0, percent);
            const std::string_view start = format.substr(percent);
            format = start.substr(1);
            const std::optional<std::string> printed = print_one(FormatSpecifier{format});
            text += printed ? *printed : start.substr(0, start.size() - format.size());
        }
        return text += format;
    }

private:
    // Floats are passed apart from other values, and only a string's address can be followed.
    std::optional<u64> take(char letter) {
        const auto fits = [&](const PassedValue& value) {
            return is_among(value.letter, float_letters) == is_among(letter, float_letters);
        };
        const auto found = std::ranges::find_if(passed_, fits);
        if (found == passed_.end()) return std::nullopt;
        const PassedValue value = *found;
        passed_.erase(found);
        return letter != 's' || value.letter == 's' ? std::optional{value.bits} : std::nullopt;
    }

    std::optional<int> size_of(std::string_view field) {
        if (field == "*") {
            const std::optional<u64> bits = take('d');
            if (!bits) return std::nullopt;
            return std::clamp(static_cast<int>(*bits), -widest_field, widest_field);
        }
        int size = 0;
        for (const char digit : field) size = std::min(10 * size + digit - '0', widest_field);
        return size;
    }

    std::optional<std::string> print_one(const FormatSpecifier& specifier) {
        const char letter = specifier.letter;
        if (letter == '%') return "%";
        if (!specifier.takes_argument()) return std::nullopt;
        const std::optional<int> width = size_of(specifier.width);
        const std::optional<int> precision = specifier.precision ? size_of(*specifier.precision) : -1;
        const std::optional<u64> bits = take(letter);
        if (!width || !precision || !bits) return std::nullopt;

        const auto print = [&](std::string_view length, auto value, std::size_t its_size = 0) {
            static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
            const locale_t previous = uselocale(c_locale);
            const std::string format = fmt::format("%{}*.*{}{}", specifier.flags, length, letter);
            // The longest double has 309 digits before its point.
            std::string text(static_cast<std::size_t>(std::abs(*width) + std::max(*precision, 0) + 330) + its_size,
                             '\0');
            const int size = std::snprintf(text.data(), text.size(), format.c_str(), *width, *precision, value);
            uselocale(previous);
            text.resize(static_cast<std::size_t>(std::max(size, 0)));
            return text;
        };
        if (specifier.is_float()) return print("", std::bit_cast<f64>(*bits));
        if (letter == 'c') return print("", static_cast<int>(*bits));
        if (letter == 'p') return print("", reinterpret_cast<const void*>(*bits));
        if (letter == 's') {
            const std::size_t most = *precision < 0 ? std::string::npos : static_cast<std::size_t>(*precision);
            const std::string_view null_text = most >= std::size("(null)") - 1 ? "(null)" : "";
            const std::string text = *bits != 0 ? strings_.string_at(*bits, most) : std::string{null_text};
            return print("", text.c_str(), text.size());
        }
        if (specifier.length.empty() || specifier.length == "h" || specifier.length == "hh")
            return print(specifier.length, static_cast<u32>(*bits));
        return print("ll", static_cast<unsigned long long>(*bits));
    }

    std::deque<PassedValue> passed_;
    FormatArguments& strings_;
};

}  // namespace

std::string format_text(std::string_view format, FormatArguments& arguments) {
    StoredArguments stored(format, arguments);
    std::string text;
    for (const FormatPiece& piece : take_pieces(format, FormatReader::host))
        text += PiecePrinter(stored.take_for(piece), arguments).print_all(piece.text);
    return text += format;
}

}  // namespace warpchalk
