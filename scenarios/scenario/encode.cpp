#include "scenarios/scenario/encode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "scenarios/scenario/host_scope.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/wording.hpp"
#include "sim/isa/formats/float_format.hpp"

namespace warpchalk {
namespace {

using inspect::ElementType;

u64 encoded_float(f64 number, const ElementType& type) {
    if (type.size == 8) return std::bit_cast<u64>(number);
    if (type.size == 4) return std::bit_cast<u32>(static_cast<f32>(number));
    return (type.name.ends_with("bfloat16") ? bfloat_format : half_format).round(number);
}

u64 encoded_integer(s64 integer, const ElementType& type) {
    const bool is_signed = type.kind == ElementType::Kind::signed_integer;
    const u32 value_bits = type.kind == ElementType::Kind::boolean ? 1 : 8 * type.size - (is_signed ? 1 : 0);
    const auto most = static_cast<s64>((u64{1} << std::min(value_bits, 63U)) - 1);
    const s64 least = is_signed ? -most - 1 : 0;
    if (integer < least || integer > most)
        throw ValueError(fmt::format("expected a number from {} to {}, not {}", least, most, integer));
    return static_cast<u64>(integer);
}

const inspect::Field& field_called(const ElementType& type, const Initialiser& item) {
    std::vector<std::string> names;
    for (const inspect::Field& field : type.fields) {
        if (field.name == item.field) return field;
        names.push_back(field.name);
    }
    throw SourceError(item.where,
                      fmt::format("{} has no field '{}'. {}", type.name, item.field, suggestion(item.field, names)));
}

}  // namespace

void Encoder::write(const Initialiser& value, const ElementType& type, std::span<std::byte> bytes,
                    const std::string& what) const {
    const bool is_record = type.kind == ElementType::Kind::record;
    if (value.kind == Initialiser::Kind::expression) {
        for (const inspect::Field& field : type.fields) write_field(value, field, bytes);
        if (!is_record)
            with_value(value.expression, scope_, [&](const Value& result) { write(result, type, bytes, what); });
    } else if (!is_record) {
        throw SourceError(value.where, fmt::format("{} has type {}: expected one value, not a {}", what, type.name,
                                                   value.kind == Initialiser::Kind::list ? "list" : "table"));
    } else if (value.kind == Initialiser::Kind::fields) {
        for (const Initialiser& item : value.items) write_field(item, field_called(type, item), bytes);
    } else if (value.items.size() == type.fields.size()) {
        for (std::size_t i = 0; i < type.fields.size(); ++i) write_field(value.items[i], type.fields[i], bytes);
    } else {
        throw SourceError(value.where, fmt::format("{} has {}, but the list has {}", type.name,
                                                   counted(type.fields.size(), "field"), value.items.size()));
    }
}

void Encoder::write(const Value& value, const ElementType& type, std::span<std::byte> bytes,
                    const std::string& what) const {
    u64 bits = 0;
    try {
        if (type.size > sizeof bits || type.kind == ElementType::Kind::unknown ||
            type.kind == ElementType::Kind::record)
            throw ValueError("one number cannot give a value of this type");
        bits = type.kind == ElementType::Kind::pointer    ? address_of(value)
               : type.kind == ElementType::Kind::floating ? encoded_float(as_number(value), type)
                                                          : encoded_integer(as_integer(value), type);
    } catch (const ValueError& error) {
        throw ValueError(fmt::format("{} has type {}: {}", what, type.name, error.what()));
    }
    std::memcpy(bytes.data(), &bits, type.size);
}

void Encoder::write_field(const Initialiser& value, const inspect::Field& field, std::span<std::byte> record) const {
    const u64 count = element_count(field.extents);
    const bool by_element = !field.extents.empty() && value.kind == Initialiser::Kind::list;
    if (by_element && value.items.size() != count)
        throw SourceError(value.where, fmt::format("{} has {}, but the list has {}", field.name,
                                                   counted(count, "element"), value.items.size()));
    for (u64 i = 0; i < count; ++i)
        write(by_element ? value.items[i] : value, field.type, record.subspan(field.offset + i * field.type.size),
              field.name);
}

Address Encoder::address_of(const Value& value) const {
    if (const auto* pointer = std::get_if<BufferPointer>(&value)) {
        const PlacedBuffer& buffer = buffers_.at(pointer->buffer);
        return buffer.address + static_cast<u64>(pointer->offset) * buffer.type.size;
    }
    if (const auto* integer = std::get_if<s64>(&value); integer != nullptr && *integer == 0) return 0;
    throw ValueError(fmt::format("expected a buffer, or 0 for a null pointer, not {}", expression_value_text(value)));
}

std::vector<f64> decode_numbers(const ElementType& type, std::span<const std::byte> bytes) {
    std::vector<f64> numbers;
    for (; type.size != 0 && bytes.size() >= type.size; bytes = bytes.subspan(type.size)) {
        if (const auto number = inspect::numeric_value(type, bytes)) numbers.push_back(*number);
        for (const inspect::Field& field : type.fields) {
            const auto part = bytes.subspan(field.offset, field.type.size * element_count(field.extents));
            std::ranges::copy(decode_numbers(field.type, part), std::back_inserter(numbers));
        }
    }
    return numbers;
}

}  // namespace warpchalk
