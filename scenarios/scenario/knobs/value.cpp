#include "scenarios/scenario/knobs/value.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "sim/base/c_operators.hpp"

namespace warpchalk {
namespace {

constexpr f64 largest_exact_integer = 0x1p53;

[[noreturn]] void wrong_value(std::string_view expected, const Value& value) {
    const std::string text = expression_value_text(value);
    const std::string found = std::holds_alternative<std::string>(value)     ? fmt::format("the choice '{}'", text)
                              : std::holds_alternative<NumberList>(value)    ? "a list"
                              : std::holds_alternative<BufferPointer>(value) ? "the buffer " + text
                                                                             : text;
    throw ValueError(fmt::format("expected {}, not {}", expected, found));
}

s64 integer_result(char symbol, s64 a, s64 b) {
    if ((symbol == '/' || symbol == '%') && b == 0) throw ValueError("division by zero");
    if ((symbol == '<' || symbol == '>') && (b < 0 || b > 62)) throw ValueError("a shift must be by 0 to 62 bits");
    if (symbol == '<') return integer_result('*', a, s64{1} << b);
    if (symbol == '/' && b == -1) return integer_result('-', 0, a);
    s64 unused = 0;
    if ((symbol == '+' && __builtin_add_overflow(a, b, &unused)) ||
        (symbol == '-' && __builtin_sub_overflow(a, b, &unused)) ||
        (symbol == '*' && __builtin_mul_overflow(a, b, &unused)))
        throw ValueError("the result does not fit in 64 bits");
    return static_cast<s64>(*integer_operation(symbol, static_cast<u64>(a), static_cast<u64>(b), true));
}

f64 number_result(char symbol, f64 a, f64 b) {
    if (symbol == '/' && b == 0) throw ValueError("division by zero");
    return real_operation(symbol, a, b);
}

}  // namespace

Value value_of(const KnobValue& knob) {
    if (const auto* list = std::get_if<std::vector<s64>>(&knob))
        return std::make_shared<const std::vector<f64>>(list->begin(), list->end());
    if (const auto* choice = std::get_if<std::string>(&knob)) {
        s64 whole = 0;
        std::from_chars(choice->data(), choice->data() + choice->size(), whole);
        return fmt::format("{}", whole) == *choice ? Value{whole} : Value{*choice};
    }
    if (const auto* number = std::get_if<f64>(&knob)) return *number;
    if (const auto* on = std::get_if<bool>(&knob)) return s64{*on};
    return std::get<s64>(knob);
}

Value simplest_value(f64 number) {
    if (std::abs(number) <= largest_exact_integer && std::trunc(number) == number) return static_cast<s64>(number);
    return number;
}

std::string expression_value_text(const Value& value) {
    if (const auto* integer = std::get_if<s64>(&value)) return fmt::format("{}", *integer);
    if (const auto* number = std::get_if<f64>(&value)) return fmt::format("{}", *number);
    if (const auto* choice = std::get_if<std::string>(&value)) return *choice;
    if (const auto* pointer = std::get_if<BufferPointer>(&value)) {
        if (pointer->offset == 0) return pointer->buffer;
        const std::string offset = fmt::format("{:+}", pointer->offset);
        return fmt::format("{} {} {}", pointer->buffer, offset.front(), offset.substr(1));
    }
    std::string text;
    for (const f64 item : as_list(value)) text += fmt::format("{}{}", text.empty() ? "" : ", ", item);
    return "{" + text + "}";
}

s64 as_integer(const Value& value) {
    if (const auto* integer = std::get_if<s64>(&value)) return *integer;
    if (const auto* number = std::get_if<f64>(&value)) {
        const Value simplest = simplest_value(*number);
        if (const auto* whole = std::get_if<s64>(&simplest)) return *whole;
    }
    wrong_value("a whole number", value);
}

f64 as_number(const Value& value) {
    if (const auto* integer = std::get_if<s64>(&value)) return static_cast<f64>(*integer);
    if (const auto* number = std::get_if<f64>(&value)) return *number;
    wrong_value("a number", value);
}

const std::vector<f64>& as_list(const Value& value) {
    if (const auto* list = std::get_if<NumberList>(&value)) return **list;
    wrong_value("a list", value);
}

Value apply_unary(std::string_view symbol, const Value& operand) {
    if (symbol == "!") return s64{as_number(operand) == 0};
    if (symbol == "~") return ~as_integer(operand);
    return apply_binary("*", s64{symbol == "-" ? -1 : 1}, operand);
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right) {
    const char first = symbol.front();
    if (const auto* pointer = std::get_if<BufferPointer>(&left); pointer != nullptr && (first == '+' || first == '-'))
        return BufferPointer{pointer->buffer, integer_result(first, pointer->offset, as_integer(right)),
                             pointer->count};
    if (const auto* choice = std::get_if<std::string>(&left); choice != nullptr && (first == '=' || first == '!')) {
        if (!std::holds_alternative<std::string>(right)) wrong_value("a choice in single quotes", right);
        return s64{(*choice == std::get<std::string>(right)) == (first == '=')};
    }
    const bool whole = std::holds_alternative<s64>(left) && std::holds_alternative<s64>(right);
    if (is_real_operation(first)) {
        if (whole) return integer_result(first, as_integer(left), as_integer(right));
        return number_result(first, as_number(left), as_number(right));
    }
    if (first == '%') return integer_result(first, as_integer(left), as_integer(right));  // Common in fills.
    const auto truth = whole ? compare_numbers(symbol, as_integer(left), as_integer(right))
                             : compare_numbers(symbol, as_number(left), as_number(right));
    return truth ? s64{*truth} : integer_result(first, as_integer(left), as_integer(right));
}

}  // namespace warpchalk
