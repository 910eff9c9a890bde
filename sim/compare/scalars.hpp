// An array as a row of numbers: the fields of its structs, one after another.
#pragma once

#include <optional>
#include <span>

#include "sim/inspect/arrays.hpp"

namespace warpchalk::compare {

using ByteView = std::span<const std::byte>;

struct Scalar {
    u64 offset = 0;  // From the start of the array.
    u32 size = 0;
    const inspect::ElementType* type = nullptr;  // Null for a byte of padding.

    u64 end() const { return offset + size; }
    ByteView in(ByteView array) const { return array.subspan(offset, size); }
    bool differs(ByteView a, ByteView b) const;
    bool is_floating() const { return type != nullptr && type->kind == inspect::ElementType::Kind::floating; }
    // NaN unless it is a number.
    f64 value(ByteView array) const;
};

// The one that holds this byte. The array's element must have a size.
Scalar scalar_at(const inspect::Array& array, u64 offset);
// The first in which the two differ, from `offset` on.
std::optional<Scalar> next_difference(const inspect::Array& array, ByteView a, ByteView b, u64 offset);

// How many floating-point numbers apart the two are. Empty unless both are finite.
std::optional<u64> ulps_between(const Scalar& scalar, ByteView a, ByteView b);

}  // namespace warpchalk::compare
