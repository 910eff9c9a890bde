#include "scenarios/grading/program/output_items.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

using ItemKind = OutputItem::Kind;

constexpr std::size_t widest_quotation = 60;

bool is_decimal(char c) {
    return c >= '0' && c <= '9';
}

bool is_in_word(char c) {
    return is_decimal(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c < 0;
}

// The item with which the text starts, which is not with white space.
OutputItem item_at(std::string_view text) {
    const auto span_from = [&](std::size_t at, auto belongs) {
        while (at < text.size() && belongs(text[at])) ++at;
        return at;
    };
    const auto has_at = [&](std::size_t at, std::string_view any) {
        return at < text.size() && any.find(text[at]) != std::string_view::npos;
    };
    const std::size_t sign = has_at(0, "+-") ? 1 : 0;
    const f64 direction = has_at(0, "-") ? -1 : 1;
    const std::size_t point = span_from(sign, is_decimal);
    // A full stop after a number ends a sentence.
    const bool has_fraction = has_at(point, ".") && has_at(point + 1, "0123456789");
    const std::size_t digits_end = has_fraction ? span_from(point + 1, is_decimal) : point;
    if (digits_end == sign) {
        const std::size_t end = span_from(sign, is_in_word);
        const std::string word = lower_case(text.substr(sign, std::min<std::size_t>(end - sign, 4)));
        if (word != "nan" && word != "inf")
            return {.size = static_cast<u32>(sign != 0 ? 1 : std::max<std::size_t>(end, 1))};
        using Limits = std::numeric_limits<f64>;
        return {word == "nan" ? Limits::quiet_NaN() : direction * Limits::infinity(), 0, 0, static_cast<u32>(end),
                ItemKind::fraction};
    }
    const std::size_t exponent = digits_end + (has_at(digits_end + 1, "+-") ? 2 : 1);
    const bool has_exponent = has_at(digits_end, "eE") && has_at(exponent, "0123456789");
    const std::size_t end = has_exponent ? span_from(exponent, is_decimal) : digits_end;
    const std::string_view digits = text.substr(sign, end - sign);
    if (const std::optional<u64> whole = number_in<u64>(digits))
        return {direction * static_cast<reference::WideNumber>(*whole), 1, 0, static_cast<u32>(end), ItemKind::integer};
    const std::optional<f64> size = number_in<f64>(digits);
    if (!size) return {.size = static_cast<u32>(end)};
    f64 power = has_exponent ? number_in<f64>(text.substr(exponent, end - exponent)).value_or(0) : 0;
    if (has_exponent && text[exponent - 1] == '-') power = -power;
    if (has_fraction) power -= static_cast<f64>(digits_end - point - 1);
    return {direction * *size, std::pow(10.0, power), 0, static_cast<u32>(end), ItemKind::fraction};
}

inspect::ElementType element_of(ProgramOutput::Type type) {
    using Kind = inspect::ElementType::Kind;
    if (type == ProgramOutput::Type::bytes) return {.size = 1, .kind = Kind::unsigned_integer};
    if (type == ProgramOutput::Type::ints) return {.size = 4, .kind = Kind::signed_integer};
    return {.size = type == ProgramOutput::Type::floats ? 4U : 8U, .kind = Kind::floating};
}

}  // namespace

std::string name_in_words(const ProgramOutput& output) {
    return output.file == standard_output_name ? "the output" : output.file;
}

OutputItems::OutputItems(const ProgramRules& rules, const ProgramOutput& output, std::string_view bytes,
                         std::size_t most)
    : rules_(rules), output_(output), bytes_(bytes) {
    if (output.type == ProgramOutput::Type::text) {
        for (std::size_t begin = 0, end = 0; begin < bytes.size() && size() < most; begin = end + 1) {
            end = std::min(bytes.find('\n', begin), bytes.size());
            read_line(begin, end, most);
        }
        return;
    }
    const inspect::ElementType type = element_of(output.type);
    const ItemKind kind = type.kind == inspect::ElementType::Kind::floating ? ItemKind::fraction : ItemKind::integer;
    for (u32 at = 0; at < bytes.size() && size() < most; at += type.size) {
        const auto rest = std::as_bytes(std::span(bytes)).subspan(at);
        items_.push_back(rest.size() < type.size
                             ? OutputItem{.begin = at, .size = static_cast<u32>(rest.size())}
                             : OutputItem{reference::number_in_bytes(type, rest), 0, at, type.size, kind});
    }
}

void OutputItems::read_line(std::size_t begin, std::size_t end, std::size_t most) {
    const std::string_view all = std::string_view(bytes_).substr(0, end);
    if (!rules_.ignored.empty()) {
        const std::string line = lower_case(all.substr(begin));
        if (std::ranges::any_of(rules_.ignored, [&](const auto& text) { return line.find(text) != std::string::npos; }))
            return;
    }
    while ((begin = all.find_first_not_of(" \t\r\v\f", begin)) != std::string_view::npos && size() < most) {
        OutputItem& item = items_.emplace_back(item_at(all.substr(begin)));
        item.begin = static_cast<u32>(begin);
        begin += item.size;
    }
}

std::string_view OutputItems::text(std::size_t index) const {
    return std::string_view(bytes_).substr(items_[index].begin, items_[index].size);
}

std::vector<std::size_t> OutputItems::differences(const OutputItems& given, f64 tolerance) const {
    std::vector<f64> fractions;
    for (const OutputItem& item : items_)
        if (item.kind == ItemKind::fraction) fractions.push_back(static_cast<f64>(item.value));
    // Rounding may take two close numbers to different sides, but seldom does where few digits are printed.
    std::size_t coarse_slips_left = fractions.size() / 100;
    const reference::Allowance close{tolerance, std::min(1.0, reference::typical_magnitude(std::move(fractions))),
                                     rules_.absolute_tolerance};
    const auto agrees = [&](std::size_t i) {
        const OutputItem& right = items_[i];
        const OutputItem& found = given[i];
        if (right.kind == ItemKind::word || found.kind == ItemKind::word) return text(i) == given.text(i);
        if (right.kind == ItemKind::integer && found.kind == ItemKind::integer)
            return reference::Allowance{.rounding = rules_.absolute_tolerance}.allows(found.value, right.value);
        if (close.allows(found.value, right.value)) return true;
        const f64 place = std::min(right.last_place, found.last_place);
        if (tolerance == 0 || !reference::Allowance{.rounding = 1.001 * place}.allows(found.value, right.value))
            return false;
        if (place <= 1e-4 * std::abs(right.value)) return true;
        if (coarse_slips_left == 0) return false;
        --coarse_slips_left;
        return true;
    };
    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < size(); ++i)
        if (i >= given.size() || !agrees(i)) wrong.push_back(i);
    return wrong;
}

std::string OutputItems::shown(std::size_t index) const {
    if (output_.type == ProgramOutput::Type::text)
        return fmt::format("\"{}\"", shortened(text(index), widest_quotation));
    if (items_[index].kind == ItemKind::word) return "a part of a number";
    const auto value = static_cast<f64>(items_[index].value);
    return output_.type == ProgramOutput::Type::floats ? fmt::format("{}", static_cast<f32>(value))
                                                       : fmt::format("{}", value);
}

std::string OutputItems::line_at(std::size_t index) const {
    const u32 begin = items_[index].begin;
    if (output_.type != ProgramOutput::Type::text)
        return fmt::format("Element {} of {}", index, name_in_words(output_));
    return fmt::format("Line {} of {}", std::count(bytes_.begin(), bytes_.begin() + begin, '\n') + 1,
                       name_in_words(output_));
}

std::string OutputItems::complaint(const OutputItems& given, f64 tolerance) const {
    const std::vector<std::size_t> wrong = differences(given, tolerance);
    if (wrong.empty() && given.size() <= size()) return "";
    if (wrong.empty())
        return fmt::format("{} has {}, where it should have ended.", given.line_at(size()), given.shown(size()));
    const std::size_t first = wrong.front();
    if (first == given.size())
        return fmt::format("{} {}, where {} should come.", capitalised(name_in_words(output_)),
                           first == 0 ? "is empty" : "ends after " + given.shown(first - 1), shown(first));
    std::string words =
        fmt::format("{} has {}, where it should have {}.", given.line_at(first), given.shown(first), shown(first));
    if (wrong.size() > 1 && given.size() == size())
        words += fmt::format(" It is wrong in {}.", counted(wrong.size(), "place"));
    return words;
}

}  // namespace warpchalk::grading
