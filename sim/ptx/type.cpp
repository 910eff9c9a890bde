#include "sim/ptx/type.hpp"

#include <array>

namespace warpchalk::ptx {
namespace {

struct TypeRow {
    std::string_view name;
    u32 size;
};

// In the order of the enumeration.
constexpr std::array<TypeRow, 23> type_rows{{
    {"pred", 0}, {"b8", 1},    {"b16", 2},  {"b32", 4},    {"b64", 8},  {"b128", 16}, {"u8", 1},    {"u16", 2},
    {"u32", 4},  {"u64", 8},   {"s8", 1},   {"s16", 2},    {"s32", 4},  {"s64", 8},   {"u16x2", 4}, {"s16x2", 4},
    {"f16", 2},  {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"tf32", 4}, {"f32", 4},   {"f64", 8},
}};

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
    for (std::size_t i = 0; i < type_rows.size(); ++i)
        if (type_rows[i].name == name) return static_cast<Type>(i);
    return std::nullopt;
}

std::string_view name_of(Type type) {
    return type_rows[static_cast<std::size_t>(type)].name;
}

u32 size_of(Type type) {
    return type_rows[static_cast<std::size_t>(type)].size;
}

}  // namespace warpchalk::ptx
