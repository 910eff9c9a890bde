// The user's types, as far as they are needed to name and print what lies in memory.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::inspect {

struct Field;

struct ElementType {
    enum class Kind : u8 { unknown, signed_integer, unsigned_integer, floating, boolean, pointer, record };

    std::string name;  // "float", "Particle"; empty when unknown.
    u32 size = 0;      // 0 when unknown.
    Kind kind = Kind::unknown;
    std::vector<Field> fields;  // Of a record, those of its bases included.
};

struct Field {
    std::string name;
    u32 offset = 0;
    ElementType type;
    std::vector<u64> extents;  // Empty unless the field is an array.

    u64 bytes() const {
        u64 size = type.size;
        for (const u64 extent : extents) size *= extent;
        return size;
    }
};

// A type that C or CUDA has built in: "unsigned int", "uint8_t", "float4", "__half".
std::optional<ElementType> builtin_type(std::string_view name);

// "12", "0.1", "true", "{1, 2.5}": the shortest text that tells the value apart. With fewer bytes than a record
// has, or an unknown type, the bytes are shown as a whole number or in hexadecimal.
std::string value_text(const ElementType& type, std::span<const std::byte> bytes);
// "{1, 2, 3}": as many values of the type as the bytes hold. After the first 8 comes "...".
std::string values_text(const ElementType& type, std::span<const std::byte> bytes);
// The first 8 bytes at most, as a whole number.
u64 bits_of(std::span<const std::byte> bytes);
// The value of a scalar, for colouring and charts.
std::optional<double> numeric_value(const ElementType& type, std::span<const std::byte> bytes);

}  // namespace warpchalk::inspect
