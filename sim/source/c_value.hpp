// Values with C's types, conversions and operators, as a GPU works them out. What C leaves undefined, such as a
// division by zero, has no value here.
#pragma once

#include "sim/source/builtin_types.hpp"

namespace warpchalk::inspect {

struct Value {
    const SourceType* type = nullptr;  // Null if unknown.
    std::optional<u64> bits;           // Of a scalar, extended to 64 by its sign.
    std::optional<Address> address;    // Where it lies in memory.
    std::span<const std::byte> bytes;  // Of a record or an array among a launch's arguments.

    bool is(TypeKind kind) const { return type != nullptr && type->kind == kind; }
    bool operator==(const Value& other) const { return bits == other.bits && address == other.address; }
};

// From the bits as memory or a register holds them.
Value scalar_value(const SourceType& type, u64 bits);
Value literal_value(std::string_view text);
Value boolean_value(std::optional<bool> truth);
std::optional<bool> truth_of(const Value& value);
Value converted(const Value& value, const SourceType* type);
// The type that C brings two numbers to; null if either is unknown.
const SourceType* common_type(const Value& a, const Value& b);

Value apply_unary(std::string_view sign, const Value& operand);
// Arrays must have decayed to pointers.
Value apply_binary(std::string_view sign, const Value& a, const Value& b);
// `min`, `max` and a few more of the toolkit's functions whose results are exact; empty for any other.
std::optional<Value> apply_function(std::string_view name, std::span<const Value> arguments);

// Of a number: "17", "0.5", "true", or an enumerator's name. Empty if it is unknown.
std::string number_text(const Value& value);

}  // namespace warpchalk::inspect
