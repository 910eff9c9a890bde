#include "sim/source/c_value.hpp"

#include <algorithm>
#include <cmath>

#include "sim/base/c_operators.hpp"
#include "sim/base/text.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::inspect {
namespace {

bool is_known_number(const Value& value) {
    return value.bits && value.type->is_number();
}

f64 as_real(const Value& value) {
    const u64 bits = value.bits.value_or(0);
    if (value.is(TypeKind::floating))
        return value.type->size == 4 ? std::bit_cast<f32>(static_cast<u32>(bits)) : std::bit_cast<f64>(bits);
    return value.is(TypeKind::signed_integer) ? static_cast<f64>(static_cast<s64>(bits)) : static_cast<f64>(bits);
}

Value real_value_of(const SourceType& type, f64 real) {
    return {&type, type.size == 4 ? std::bit_cast<u32>(static_cast<f32>(real)) : std::bit_cast<u64>(real)};
}

Value character_literal(std::string_view text) {
    const std::size_t escape = text.size() == 4 && text[1] == '\\' ? std::string_view("0tnr\\'").find(text[2]) : 6;
    if (escape < 6) return scalar_value(integer_type(1, true), static_cast<u64>("\0\t\n\r\\'"[escape]));
    return text.size() == 3 ? scalar_value(integer_type(1, true), static_cast<u8>(text[1])) : Value{};
}

Value integer_literal(std::string_view text) {
    int base = text.size() > 1 && text[0] == '0' ? 8 : 10;
    if (text.starts_with("0x") || text.starts_with("0b")) {
        base = text[1] == 'x' ? 16 : 2;
        text.remove_prefix(2);
    }
    u64 bits = 0;
    const auto [suffix, error] = read_number(text, bits, base);
    if (error != std::errc{} || suffix.find_first_not_of("ul") != std::string_view::npos) return {};
    const bool is_unsigned = suffix.find('u') != std::string_view::npos;
    const u64 most_in_32 = is_unsigned || base != 10 ? 0xffff'ffff : 0x7fff'ffff;
    const u64 size = suffix.find('l') != std::string_view::npos || bits > most_in_32 ? 8 : 4;
    return {&integer_type(size, !is_unsigned && bits >> (8 * size - 1) == 0), bits};
}

Value shifted_value(std::string_view sign, const Value& a, const Value& b) {
    const SourceType* type = common_type(a, a);
    if (type == nullptr || !type->is_integer() || !a.bits || !b.bits || *b.bits >= 8 * type->size) return {type};
    return scalar_value(*type, *integer_operation(sign[0], *a.bits, *b.bits, type->kind == TypeKind::signed_integer));
}

Value pointer_operation(std::string_view sign, const Value& a, const Value& b) {
    if (sign != "+" && sign != "-")
        return boolean_value(a.bits && b.bits ? compare_numbers(sign, *a.bits, *b.bits) : std::nullopt);
    if (!a.is(TypeKind::pointer)) return sign == "+" ? pointer_operation(sign, b, a) : Value{};
    const u64 size = a.type->target->size;
    const SourceType& type = b.is(TypeKind::pointer) ? integer_type(8, true) : *a.type;
    if (!a.bits || !b.bits || size == 0 || b.is(TypeKind::floating)) return {&type};
    if (b.is(TypeKind::pointer)) return {&type, integer_operation('/', *a.bits - *b.bits, size, true)};
    return {&type, integer_operation(sign[0], *a.bits, *b.bits * size, false)};
}

Value real_function(std::string_view name, const Value& argument, const SourceType& type) {
    const Value given = converted(argument, &type);
    if (!given.bits) return given;
    const f64 x = as_real(given);
    return real_value_of(type, name == "fabs"    ? std::fabs(x)
                               : name == "floor" ? std::floor(x)
                               : name == "ceil"  ? std::ceil(x)
                                                 : std::sqrt(x));
}

}  // namespace

Value scalar_value(const SourceType& type, u64 bits) {
    // Arithmetic on 16-bit floats is the toolkit's own code.
    if (!type.is_scalar() || (type.kind == TypeKind::floating && type.size < 4)) return {&type};
    const u64 spare = 64 - 8 * type.size;
    bits <<= spare;
    return {&type,
            type.kind == TypeKind::signed_integer ? static_cast<u64>(static_cast<s64>(bits) >> spare) : bits >> spare};
}

Value boolean_value(std::optional<bool> truth) {
    static const SourceType* const type = find_builtin("bool");
    return {type, truth ? std::optional<u64>(*truth ? 1 : 0) : std::nullopt};
}

Value literal_value(std::string_view text) {
    if (text == "true" || text == "false") return boolean_value(text == "true");
    if (text == "nullptr") return {&integer_type(8, true), 0};
    if (text.starts_with('\'')) return character_literal(text);
    std::string plain = lower_case(text);
    std::erase(plain, '\'');
    if (plain.starts_with("0x") || plain.find_first_of(".e") == std::string::npos) return integer_literal(plain);
    f64 real = 0;
    const auto [suffix, error] = read_number(plain, real);
    if (error != std::errc{} || (!suffix.empty() && suffix != "f")) return {};
    return real_value_of(*find_builtin(suffix.empty() ? "double" : "float"), real);
}

std::optional<bool> truth_of(const Value& value) {
    if (!value.bits) return std::nullopt;
    return value.is(TypeKind::floating) ? as_real(value) != 0 : *value.bits != 0;
}

Value converted(const Value& value, const SourceType* type) {
    if (type == nullptr || !value.bits || !type->is_scalar()) return {type};
    if (type->kind == TypeKind::boolean) return {type, truth_of(value) == true ? 1 : 0};
    if (type->kind == TypeKind::floating) return type->size >= 4 ? real_value_of(*type, as_real(value)) : Value{type};
    if (!value.is(TypeKind::floating)) return scalar_value(*type, *value.bits);
    const f64 whole = std::trunc(as_real(value));
    if (!(std::fabs(whole) < 0x1p63)) return {type};
    const Value result = scalar_value(*type, static_cast<u64>(static_cast<s64>(whole)));
    return as_real(result) == whole ? result : Value{type};
}

const SourceType* common_type(const Value& a, const Value& b) {
    if (a.type == nullptr || b.type == nullptr || !a.type->is_number() || !b.type->is_number()) return nullptr;
    if (a.is(TypeKind::floating) || b.is(TypeKind::floating))
        return a.is(TypeKind::floating) && (!b.is(TypeKind::floating) || a.type->size >= b.type->size) ? a.type
                                                                                                       : b.type;
    const u64 size = std::max({u64{4}, a.type->size, b.type->size});
    const auto is_unsigned = [&](const Value& value) {
        return value.is(TypeKind::unsigned_integer) && value.type->size == size;
    };
    return &integer_type(size, !is_unsigned(a) && !is_unsigned(b));
}

Value apply_unary(std::string_view sign, const Value& operand) {
    if (sign == "!") return boolean_value(operand.bits ? std::optional(truth_of(operand) == false) : std::nullopt);
    const Value value = converted(operand, common_type(operand, operand));
    if (!value.bits || sign == "+") return value;
    if (value.is(TypeKind::floating)) return sign == "-" ? real_value_of(*value.type, -as_real(value)) : Value{};
    return scalar_value(*value.type, sign == "-" ? 0 - *value.bits : ~*value.bits);
}

Value apply_binary(std::string_view sign, const Value& a, const Value& b) {
    if (sign == "<<" || sign == ">>") return shifted_value(sign, a, b);
    if (a.is(TypeKind::pointer) || b.is(TypeKind::pointer)) return pointer_operation(sign, a, b);
    const SourceType* type = common_type(a, b);
    const Value x = converted(a, type);
    const Value y = converted(b, type);
    const bool compares = compare_numbers(sign, 0, 0).has_value();
    if (!x.bits || !y.bits) return compares ? boolean_value(std::nullopt) : Value{type};
    if (x.is(TypeKind::floating)) {
        const f64 p = as_real(x);
        const f64 q = as_real(y);
        if (compares) return boolean_value(compare_numbers(sign, p, q));
        return is_real_operation(sign[0]) ? real_value_of(*type, real_operation(sign[0], p, q)) : Value{};
    }
    const bool is_signed = x.is(TypeKind::signed_integer);
    if (compares && !is_signed) return boolean_value(compare_numbers(sign, *x.bits, *y.bits));
    if (compares) return boolean_value(compare_numbers(sign, static_cast<s64>(*x.bits), static_cast<s64>(*y.bits)));
    const std::optional<u64> bits = integer_operation(sign[0], *x.bits, *y.bits, is_signed);
    return bits ? scalar_value(*type, *bits) : Value{type};
}

std::optional<Value> apply_function(std::string_view name, std::span<const Value> arguments) {
    name = name.substr(name.rfind(':') + 1);
    if (arguments.size() == 2 && is_among(name, " min max umin umax fminf fmaxf ")) {
        const SourceType* type = name[0] == 'f'   ? find_builtin("float")
                                 : name[0] == 'u' ? &integer_type(4, false)
                                                  : common_type(arguments[0], arguments[1]);
        const Value a = converted(arguments[0], type);
        const Value b = converted(arguments[1], type);
        if (!a.bits || !b.bits) return Value{type};
        const bool first = truth_of(apply_binary(name.find("min") != std::string_view::npos ? "<" : ">", a, b)) == true;
        return first || std::isnan(as_real(b)) ? a : b;
    }
    if (arguments.size() != 1) return std::nullopt;
    const Value& only = arguments[0];
    if (name == "abs")
        return is_known_number(only) ? apply_unary(as_real(only) < 0 ? "-" : "+", only) : Value{only.type};
    if (is_among(name, " fabsf floorf ceilf sqrtf "))
        return real_function(name.substr(0, name.size() - 1), only, *find_builtin("float"));
    if (name != "__popc") return std::nullopt;
    const Value word = converted(only, &integer_type(4, false));
    return word.bits ? Value{&integer_type(4, true), std::popcount(*word.bits)} : Value{};
}

std::string number_text(const Value& value) {
    if (!is_known_number(value)) return {};
    if (value.type->members != nullptr)
        for (const ptx::Member& enumerator : *value.type->members)
            if (enumerator.value == *value.bits) return enumerator.name;
    return value_text(element_type(*value.type), std::as_bytes(std::span(&*value.bits, 1)));
}

}  // namespace warpchalk::inspect
