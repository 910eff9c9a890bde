#include "sim/ptx/constant.hpp"

#include "sim/base/c_operators.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::ptx {
namespace {

constexpr u32 max_constant_depth = 64;

std::optional<Constant> digits_value(std::string_view digits, int base, Operand::Kind kind) {
    u64 bits = 0;
    if (!read_number(digits, bits, base).is_end()) return std::nullopt;
    return Constant{kind, bits};
}

f64 real_value(Constant constant) {
    if (constant.kind == Operand::Kind::f32) return std::bit_cast<f32>(static_cast<u32>(constant.bits));
    if (constant.kind == Operand::Kind::f64) return std::bit_cast<f64>(constant.bits);
    return static_cast<f64>(static_cast<s64>(constant.bits));
}

int constant_precedence(const Token& token) {
    const bool gives_truth = token.text == "&&" || token.text == "||" || compare_numbers(token.text, 0, 0).has_value();
    return token.kind != Token::Kind::sign || gives_truth ? 0 : binary_precedence(token.text);
}

Constant fold_reals(const Lexer& lexer, char sign, f64 a, f64 b) {
    if (!is_real_operation(sign)) lexer.fail("this operator needs integers");
    return {Operand::Kind::f64, std::bit_cast<u64>(real_operation(sign, a, b))};
}

u64 fold_integers(const Lexer& lexer, char sign, u64 a, u64 b) {
    const std::optional<u64> result = integer_operation(sign, a, b, sign != '%');
    if (!result) lexer.fail("a constant is divided by zero");
    return *result;
}

Constant parse_constant_above(Lexer& lexer, int precedence, u32 depth);

Constant parse_constant_term(Lexer& lexer, u32 depth) {
    if (depth > max_constant_depth) lexer.refuse("a constant is nested more than 64 deep");
    if (lexer.at(Token::Kind::number)) {
        const std::optional<Constant> value = literal_value(lexer.peek().text);
        if (!value) lexer.fail_expecting("a number");
        lexer.take();
        return *value;
    }
    if (lexer.accept("(")) {
        const Constant value = parse_constant_above(lexer, 0, depth + 1);
        lexer.expect(")");
        return value;
    }
    if (!lexer.at("-") && !lexer.at("+") && !lexer.at("~") && !lexer.at("!")) lexer.fail_expecting("a number");
    const char sign = lexer.take().text[0];
    Constant value = parse_constant_term(lexer, depth + 1);
    if (sign == '+') return value;
    if (value.kind == Operand::Kind::integer) {
        value.bits = sign == '-' ? 0 - value.bits : sign == '~' ? ~value.bits : static_cast<u64>(value.bits == 0);
    } else {
        if (sign != '-') lexer.fail("this operator needs an integer");
        value.bits ^= u64{1} << (value.kind == Operand::Kind::f32 ? 31U : 63U);
    }
    return value;
}

Constant parse_constant_above(Lexer& lexer, int precedence, u32 depth) {
    Constant left = parse_constant_term(lexer, depth);
    for (int next = 0; (next = constant_precedence(lexer.peek())) > precedence;) {
        const char sign = lexer.take().text[0];
        const Constant right = parse_constant_above(lexer, next, depth + 1);
        if (left.kind == Operand::Kind::integer && right.kind == Operand::Kind::integer) {
            left.bits = fold_integers(lexer, sign, left.bits, right.bits);
        } else {
            left = fold_reals(lexer, sign, real_value(left), real_value(right));
        }
    }
    return left;
}

}  // namespace

std::optional<Constant> literal_value(std::string_view text) {
    using Kind = Operand::Kind;
    const char base = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
    if (base == 'f') return text.size() == 10 ? digits_value(text.substr(2), 16, Kind::f32) : std::nullopt;
    if (base == 'd') return text.size() == 18 ? digits_value(text.substr(2), 16, Kind::f64) : std::nullopt;
    std::string_view digits = text;
    if (digits.ends_with('U')) digits.remove_suffix(1);
    if (base == 'x' || base == 'b') return digits_value(digits.substr(2), base == 'x' ? 16 : 2, Kind::integer);
    if (const auto whole = digits_value(digits, digits.starts_with('0') ? 8 : 10, Kind::integer)) return whole;
    if (text.find_first_of(".eE") == std::string_view::npos) return std::nullopt;
    f64 real = 0;
    if (!read_number(text, real).is_end()) return std::nullopt;
    return Constant{Kind::f64, std::bit_cast<u64>(real)};
}

Constant parse_constant(Lexer& lexer) {
    return parse_constant_above(lexer, 0, 0);
}

s64 parse_offset(Lexer& lexer) {
    if (!lexer.at("+") && !lexer.at("-")) return 0;
    const Constant offset = parse_constant(lexer);
    if (offset.kind != Operand::Kind::integer) lexer.fail("an offset must be a whole number");
    return static_cast<s64>(offset.bits);
}

u64 stored_bits(Constant constant, Type type) {
    const bool real = constant.kind != Operand::Kind::integer || type == Type::f32 || type == Type::f64;
    if (real && size_of(type) == 4 && constant.kind != Operand::Kind::f32)
        return std::bit_cast<u32>(static_cast<f32>(real_value(constant)));
    if (real && size_of(type) == 8 && constant.kind != Operand::Kind::f64)
        return std::bit_cast<u64>(real_value(constant));
    return constant.bits;
}

}  // namespace warpchalk::ptx
