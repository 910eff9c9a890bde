// Numbers as a spreadsheet, NumPy, PyTorch or a loop of printf writes them.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::reference {
namespace {

struct WrittenNumber {
    f64 value = 0;
    std::optional<u64> whole;  // Its bits, if it was written as an integer of 64.
    std::size_t decimals = 0;  // Unless it has an exponent.
};

std::optional<WrittenNumber> written_number(std::string word) {
    if (word.starts_with('+')) word.erase(0, 1);
    if (word.starts_with("−")) word.replace(0, std::strlen("−"), "-");
    if (word == "true" || word == "false") word = word == "true" ? "1" : "0";
    if (!word.ends_with(',')) std::ranges::replace(word, ',', '.');
    if (word.ends_with('f') && !word.ends_with("inf")) word.pop_back();
    const std::optional<f64> value = number_in<f64>(word);
    if (!value) return std::nullopt;
    WrittenNumber number{*value, number_in<u64>(word)};
    if (const std::optional<s64> with_sign = number_in<s64>(word)) number.whole = static_cast<u64>(*with_sign);
    if (const std::size_t point = word.find('.'); point != std::string::npos && word.find('e') == std::string::npos)
        number.decimals = word.size() - point - 1;
    return number;
}

// Without its comment, its label ("c[3] = ") and what Python wraps an array in.
std::string bare_numbers(std::string_view whole) {
    std::string line = lower_case(whole);
    for (const std::string_view ending : {"#", "//", "dtype=", "device=", "grad_fn=", "requires_grad="})
        line.resize(std::min(line.size(), line.find(ending)));
    line.erase(0, line.find_last_of("=:") + 1);
    for (const std::string_view wrapper : {"array(", "tensor(", "np.float32(", "np.float64(", "np.int64(", "(ind)"})
        replace_each(line, wrapper, " ");
    return line;
}

class NumberTable {
public:
    // Throws InputError at the first word that is no number, unless it begins a heading.
    NumberTable(std::string_view text, std::string_view separators) {
        for (u64 line = 1; !text.empty(); ++line) {
            const std::size_t start = bits_.size();
            for (const std::string& word : words_between(bare_numbers(take_line(text)), separators)) {
                if (word == "...")
                    throw InputError(
                        fmt::format("line {} has \"...\" for numbers that were left out. Save all of them, "
                                    "as numpy.savetxt does",
                                    line));
                const std::optional<WrittenNumber> number = written_number(word);
                if (!number && bits_.empty()) break;
                if (!number) throw InputError(fmt::format("line {} has \"{}\"", line, shortened(printable(word), 24)));
                add(*number);
            }
            if (bits_.size() > start) starts_.push_back(start);
        }
        if (bits_.empty()) throw InputError("it has none");
        starts_.push_back(bits_.size());
    }

    void add_readings(std::vector<Numbers>& readings) const {
        for (const std::size_t first_line : {0U, 1U}) {
            if (first_line == 1 && !first_line_is_heading()) break;
            readings.push_back(numbers(first_line, 0));
            if (lines_are_numbered(first_line)) readings.push_back(numbers(first_line, 1));
        }
    }

private:
    std::size_t lines() const { return starts_.size() - 1; }
    std::size_t length_of(std::size_t line) const { return starts_[line + 1] - starts_[line]; }

    // Integers are kept exactly, for as long as one type holds them all.
    void add(const WrittenNumber& number) {
        const bool negative = negative_ || number.value < 0;
        const bool huge = huge_ || (number.whole && number.value > 0 && *number.whole >> 63 != 0);
        if (whole_ && (!number.whole || (negative && huge))) {
            for (std::size_t at = 0; at < bits_.size(); ++at) bits_[at] = std::bit_cast<u64>(value(at));
            whole_ = false;
        }
        negative_ = negative;
        huge_ = huge;
        bits_.push_back(whole_ ? *number.whole : std::bit_cast<u64>(number.value));
        if (number.whole || !std::isfinite(number.value)) return;
        decimals_ = decimals_.value_or(number.decimals) == number.decimals ? number.decimals : 0;
    }

    f64 value(std::size_t at) const {
        if (!whole_) return std::bit_cast<f64>(bits_[at]);
        return huge_ ? static_cast<f64>(bits_[at]) : static_cast<f64>(static_cast<s64>(bits_[at]));
    }

    // It has the extents of what follows, or the numbers of its columns.
    bool first_line_is_heading() const {
        f64 product = 1;
        bool counts_up = true;
        for (std::size_t at = 0; at < length_of(0); ++at) {
            product *= value(at);
            counts_up = counts_up && value(at) == static_cast<f64>(at);
        }
        return lines() > 1 && (counts_up || product == static_cast<f64>(bits_.size() - length_of(0)));
    }

    bool lines_are_numbered(std::size_t first_line) const {
        const f64 first = value(starts_[first_line]);
        for (std::size_t line = first_line; line < lines(); ++line)
            if (length_of(line) < 2 || value(starts_[line]) != first + static_cast<f64>(line - first_line))
                return false;
        return first == 0 || first == 1;
    }

    Numbers numbers(std::size_t first_line, std::size_t first_column) const {
        using Kind = inspect::ElementType::Kind;
        std::vector<std::byte> bytes;
        bool even = lines() > first_line + 1;
        for (std::size_t line = first_line; line < lines(); ++line) {
            const auto row = std::span(bits_).subspan(starts_[line], length_of(line)).subspan(first_column);
            bytes.insert(bytes.end(), std::as_bytes(row).begin(), std::as_bytes(row).end());
            even = even && length_of(line) == length_of(first_line);
        }
        const Kind kind = !whole_ ? Kind::floating : huge_ ? Kind::unsigned_integer : Kind::signed_integer;
        Numbers read({.size = sizeof(u64), .kind = kind}, Bytes::owning(std::move(bytes)));
        if (even) read.row = length_of(first_line) - first_column;
        // With one decimal, as in "1.0 2.5", they are more likely exact.
        if (decimals_ > 1U) read.rounding = number_in<f64>(fmt::format("5e-{}", *decimals_ + 1)).value_or(0);
        return read;
    }

    std::vector<u64> bits_;
    std::vector<std::size_t> starts_;  // Of each line that has numbers, and then their end.
    bool whole_ = true;
    bool negative_ = false;
    bool huge_ = false;
    std::optional<std::size_t> decimals_;  // 0 unless all fractions have as many.
};

}  // namespace

std::vector<Numbers> read_numbers_text(std::string_view text) {
    constexpr std::string_view separators = ", \t;|\"'[](){}";
    std::vector<Numbers> readings;
    NumberTable(text, separators).add_readings(readings);
    if (text.find(',') == std::string_view::npos) return readings;
    try {
        NumberTable(text, separators.substr(1)).add_readings(readings);
    } catch (const InputError&) {
        return readings;  // So its commas are not decimal ones.
    }
    return readings;
}

}  // namespace warpchalk::reference
