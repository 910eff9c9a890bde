#include "sim/source/element_type.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace warpchalk::inspect {
namespace {

constexpr std::size_t most_values_shown = 8;

s64 signed_value_of(std::span<const std::byte> bytes) {
    const std::size_t spare = 64 - 8 * bytes.size();
    return static_cast<s64>(bits_of(bytes) << spare) >> spare;
}

f32 half_float_value(const ElementType& type, u32 bits) {
    if (type.name.ends_with("bfloat16")) return std::bit_cast<f32>(bits << 16U);
    const auto exponent = static_cast<int>((bits >> 10U) & 31U);
    const auto fraction = static_cast<f32>(bits & 1023U);
    const f32 special = fraction == 0 ? INFINITY : NAN;
    const f32 size =
        exponent == 31 ? special : std::ldexp(exponent == 0 ? 2 * fraction : fraction + 1024, exponent - 25);
    return (bits & 0x8000U) != 0 ? -size : size;
}

std::string real_number_text(f64 value, std::size_t size) {
    if (std::isnan(value)) return "nan";
    if (size == 8) return fmt::format("{}", value);
    return size == 4 ? fmt::format("{}", static_cast<f32>(value)) : fmt::format("{:.4g}", value);
}

std::string untyped_text(std::span<const std::byte> bytes) {
    if (bytes.empty()) return {};
    if (bytes.size() > 8) return values_text({.size = 4}, bytes);
    // Anything large is more likely a float or an address than a count.
    const s64 value = signed_value_of(bytes);
    constexpr s64 large = 1 << 23;
    return value > -large && value < large ? std::to_string(value) : fmt::format("{:#x}", bits_of(bytes));
}

std::string record_text(const ElementType& type, std::span<const std::byte> bytes) {
    std::string text;
    std::size_t shown = 0;
    for (const Field& field : type.fields) {
        const u64 size = field.bytes();
        if (field.offset > bytes.size() || size > bytes.size() - field.offset || size == 0) continue;
        if (shown != 0) text += ", ";
        if (shown++ == most_values_shown) return "{" + text + "...}";
        const std::span<const std::byte> part = bytes.subspan(field.offset, size);
        text += field.extents.empty() ? value_text(field.type, part) : values_text(field.type, part);
    }
    return "{" + text + "}";
}

}  // namespace

u64 bits_of(std::span<const std::byte> bytes) {
    u64 bits = 0;
    if (!bytes.empty()) std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    return bits;
}

std::optional<double> numeric_value(const ElementType& type, std::span<const std::byte> bytes) {
    using Kind = ElementType::Kind;
    if (type.size == 0 || type.size > 8 || bytes.size() < type.size) return std::nullopt;
    bytes = bytes.first(type.size);
    const u64 bits = bits_of(bytes);
    if (type.kind == Kind::signed_integer) return static_cast<f64>(signed_value_of(bytes));
    if (type.kind == Kind::unsigned_integer || type.kind == Kind::boolean) return static_cast<f64>(bits);
    if (type.kind != Kind::floating) return std::nullopt;
    if (type.size == 8) return std::bit_cast<f64>(bits);
    return type.size == 4 ? std::bit_cast<f32>(static_cast<u32>(bits)) : half_float_value(type, static_cast<u32>(bits));
}

std::string value_text(const ElementType& type, std::span<const std::byte> bytes) {
    using Kind = ElementType::Kind;
    if (type.size == 0 || bytes.size() < type.size) return untyped_text(bytes);
    bytes = bytes.first(type.size);
    if (type.kind == Kind::record) return record_text(type, bytes);
    if (type.size > 8) return untyped_text(bytes);
    const u64 bits = bits_of(bytes);
    switch (type.kind) {
        case Kind::signed_integer:
            return std::to_string(signed_value_of(bytes));
        case Kind::unsigned_integer:
            return std::to_string(bits);
        case Kind::floating:
            return real_number_text(numeric_value(type, bytes).value_or(0), type.size);
        case Kind::boolean:
            return bits != 0 ? "true" : "false";
        case Kind::pointer:
            return bits != 0 ? fmt::format("{:#x}", bits) : "nullptr";
        default:
            return untyped_text(bytes);
    }
}

std::string values_text(const ElementType& type, std::span<const std::byte> bytes) {
    if (type.size == 0) return untyped_text(bytes);
    std::string text;
    for (std::size_t i = 0; i < bytes.size() / type.size; ++i) {
        if (i != 0) text += ", ";
        if (i == most_values_shown) return "{" + text + "...}";
        text += value_text(type, bytes.subspan(i * type.size, type.size));
    }
    return "{" + text + "}";
}

}  // namespace warpchalk::inspect
