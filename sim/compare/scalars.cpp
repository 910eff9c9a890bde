#include "sim/compare/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace warpchalk::compare {
namespace {

const inspect::Field* field_holding(const inspect::ElementType& record, u64 offset) {
    for (const inspect::Field& field : record.fields) {
        const u64 size = field.bytes();
        if (offset >= field.offset && offset - field.offset < size) return &field;
    }
    return nullptr;
}

// Floating-point numbers in their order, with both zeros at 0.
s64 rank_of(ByteView bytes) {
    const u64 sign = u64{1} << (8 * bytes.size() - 1);
    const u64 bits = inspect::bits_of(bytes);
    const auto magnitude = static_cast<s64>(bits & (sign - 1));
    return (bits & sign) != 0 ? -magnitude : magnitude;
}

}  // namespace

bool Scalar::differs(ByteView a, ByteView b) const {
    return std::memcmp(&a[offset], &b[offset], size) != 0;
}

f64 Scalar::value(ByteView array) const {
    constexpr f64 none = std::numeric_limits<f64>::quiet_NaN();
    return type != nullptr ? inspect::numeric_value(*type, in(array)).value_or(none) : none;
}

Scalar scalar_at(const inspect::Array& array, u64 offset) {
    static const inspect::ElementType untyped_byte{.size = 1};
    const inspect::ElementType* type = &array.element;
    const u64 phase = (array.origin - array.begin) % type->size;
    u64 inside = (offset + type->size - phase) % type->size;
    while (!type->fields.empty()) {
        const inspect::Field* field = field_holding(*type, inside);
        if (field == nullptr) return {offset, 1};
        inside = (inside - field->offset) % field->type.size;
        type = &field->type;
    }
    const bool whole = inside <= offset && offset - inside + type->size <= array.bytes && type->size <= sizeof(u64);
    return whole ? Scalar{offset - inside, type->size, type} : Scalar{offset, 1, &untyped_byte};
}

std::optional<Scalar> next_difference(const inspect::Array& array, ByteView a, ByteView b, u64 offset) {
    const auto found = std::mismatch(a.data() + offset, a.data() + a.size(), b.data() + offset).first;
    if (found == a.data() + a.size()) return std::nullopt;
    return scalar_at(array, static_cast<u64>(found - a.data()));
}

std::optional<u64> ulps_between(const Scalar& scalar, ByteView a, ByteView b) {
    if (!scalar.is_floating() || !std::isfinite(scalar.value(a)) || !std::isfinite(scalar.value(b)))
        return std::nullopt;
    const s64 first = rank_of(scalar.in(a));
    const s64 second = rank_of(scalar.in(b));
    return static_cast<u64>(std::max(first, second)) - static_cast<u64>(std::min(first, second));
}

}  // namespace warpchalk::compare
