// PTX ISA, "Fundamental Types".
#pragma once

#include <optional>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk::ptx {

// clang-format off
enum class Type : u8 {
    pred,
    b8, b16, b32, b64, b128,
    u8, u16, u32, u64,
    s8, s16, s32, s64,
    u16x2, s16x2,
    f16, f16x2, bf16, bf16x2, tf32, f32, f64,
};
// clang-format on

// `name` has no leading dot.
std::optional<Type> parse_type(std::string_view name);
std::string_view name_of(Type type);
// In bytes; a predicate has none.
u32 size_of(Type type);

constexpr bool is_signed(Type type) {
    return type >= Type::s8 && type <= Type::s64;
}
constexpr bool is_float(Type type) {
    return type >= Type::f16;
}

}  // namespace warpchalk::ptx
