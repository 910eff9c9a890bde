// C's binary operators, for all that work out expressions: of PTX, of the user's source and of scenarios.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

// From 1 for `||` to 10 for `*`; 0 for what is no binary operator.
inline int binary_precedence(std::string_view sign) {
    constexpr std::array<std::string_view, 18> signs{
        "||", "&&", "|", "^", "&", "==", "!=", "<", "<=", ">", ">=", "<<", ">>", "+", "-", "*", "/", "%"};
    constexpr std::array<int, 19> levels{1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 7, 8, 8, 9, 9, 10, 10, 10, 0};
    return levels[static_cast<std::size_t>(std::ranges::find(signs, sign) - signs.begin())];
}

// Empty if the sign is no comparison.
template <class Number>
std::optional<bool> compare_numbers(std::string_view sign, Number a, Number b) {
    if (sign == "<") return a < b;
    if (sign == "<=") return a <= b;
    if (sign == ">") return a > b;
    if (sign == ">=") return a >= b;
    if (sign == "==") return a == b;
    return sign == "!=" ? std::optional(a != b) : std::nullopt;
}

inline bool is_real_operation(char sign) {
    return sign == '+' || sign == '-' || sign == '*' || sign == '/';
}

inline f64 real_operation(char sign, f64 a, f64 b) {
    return sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b;
}

// One of `+ - * / % & | ^`, or `<` or `>` for a shift, on 64 bits and wrapping round. Empty for a division by zero.
inline std::optional<u64> integer_operation(char sign, u64 a, u64 b, bool is_signed) {
    if (sign == '+') return a + b;
    if (sign == '-') return a - b;
    if (sign == '*') return a * b;
    if (sign == '&') return a & b;
    if (sign == '|') return a | b;
    if (sign == '^') return a ^ b;
    if (sign == '<') return a << (b & 63U);
    if (sign == '>') return is_signed ? static_cast<u64>(static_cast<s64>(a) >> (b & 63U)) : a >> (b & 63U);
    if (b == 0) return std::nullopt;
    const u64 quotient = !is_signed     ? a / b
                         : b == ~u64{0} ? 0 - a
                                        : static_cast<u64>(static_cast<s64>(a) / static_cast<s64>(b));
    return sign == '/' ? quotient : a - quotient * b;
}

}  // namespace warpchalk
