// The part of arrays.hpp that words an Array's elements.
#include <fmt/format.h>

#include "sim/base/wording.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk::inspect {
namespace {

s64 floor_divided(s64 value, u64 divisor) {
    const auto by = static_cast<s64>(divisor);
    return value / by - (value % by < 0 ? 1 : 0);
}

// Only the first subscript can be out of its range.
std::string subscripts_text(s64 index, std::span<const u64> extents) {
    std::string text;
    for (std::size_t level = extents.size(); level > 1 && extents[level - 1] != 0; --level) {
        const s64 outer = floor_divided(index, extents[level - 1]);
        text.insert(0, fmt::format("[{}]", index - outer * static_cast<s64>(extents[level - 1])));
        index = outer;
    }
    return fmt::format("[{}]{}", index, text);
}

struct ElementPart {
    const ElementType* type = nullptr;
    std::string path;  // ".vx"
    u64 offset = 0;    // Within that part.
};

// The smallest part of an element that holds the whole access. The members of a union are not told apart.
ElementPart part_holding(const Array& array, Address address, u32 width) {
    const u64 start = static_cast<u64>(element_index(array, address, width)) * array.element_size(width);
    ElementPart part{&array.element, {}, address - array.origin - start};
    while (width != 0) {
        std::vector<const Field*> holding;
        for (const Field& field : part.type->fields) {
            const u64 size = field.bytes();
            if (part.offset >= field.offset && part.offset - field.offset + width <= size) holding.push_back(&field);
        }
        if (holding.size() != 1) break;
        const Field& field = *holding[0];
        const u64 inside = part.offset - field.offset;
        part.path += "." + field.name;
        if (!field.extents.empty())
            part.path += subscripts_text(static_cast<s64>(inside / field.type.size), field.extents);
        part.type = &field.type;
        part.offset = inside % field.type.size;
    }
    return part;
}

// The fields of a record that an access covers, as a record of their own.
ElementType fields_covered(const ElementPart& part, u32 width) {
    ElementType covered{.size = width, .kind = ElementType::Kind::record};
    for (const Field& field : part.type->fields) {
        if (field.offset < part.offset || field.offset - part.offset + field.type.size > width) continue;
        covered.fields.push_back(field);
        covered.fields.back().offset -= static_cast<u32>(part.offset);
    }
    return covered.fields.empty() ? ElementType{} : covered;
}

}  // namespace

std::string array_title(const Array& array) {
    if (!array.name.empty()) return array.name;
    switch (array.space) {
        case Space::shared:
            return "a shared array";
        case Space::local:
            return "a local array";
        case Space::constant:
            return "a constant array";
        case Space::param:
            return "the kernel's arguments";
        default:
            break;
    }
    if (!array.declared_at.known()) return "a global array";
    return fmt::format("the array allocated at {}:{}", array.declared_at.file, array.declared_at.line);
}

s64 element_index(const Array& array, Address address, u32 width) {
    return floor_divided(static_cast<s64>(address - array.origin), array.element_size(width));
}

std::string element_name(const Array& array, Address address, u32 width) {
    const s64 index = element_index(array, address, width);
    if (array.name.empty()) return fmt::format("element {} of {}", index, array_title(array));
    const std::string path = part_holding(array, address, width).path;
    if (array.scalar && index == 0) return array.name + path;
    return (array.scalar ? "(&" + array.name + ")" : array.name) + subscripts_text(index, array.extents) + path;
}

ElementType type_at(const Array& array, Address address, u32 width) {
    return *part_holding(array, address, width).type;
}

std::string value_text(const Array& array, Address address, std::span<const std::byte> bytes) {
    const auto width = static_cast<u32>(bytes.size());
    const ElementPart part = part_holding(array, address, width);
    const ElementType& type = *part.type;
    if (part.offset == 0 && width == type.size) return value_text(type, bytes);
    // Bytes that are read several at a time are, as a rule, storage for some other type.
    if (part.offset == 0 && type.size > 1 && width % type.size == 0) return values_text(type, bytes);
    return value_text(fields_covered(part, width), bytes);
}

std::string size_text(const Array& array) {
    const ElementType& element = array.element;
    if (element.size == 0 || element.name.empty() || array.bytes % element.size != 0)
        return counted(array.bytes, "byte");
    const u64 padding = array.row_padding.value_or(0);
    std::vector<u64> extents = array.extents;
    if (!extents.empty()) extents.back() -= padding;
    const u64 count = array.bytes / element.size - padding;  // Shown only if it has one row.
    const std::string_view noun =
        element.kind == ElementType::Kind::pointer ? "pointer" : std::string_view(element.name);
    const bool is_word = noun.back() != '>' && !noun.ends_with("_t");
    const std::string text = is_word ? counted(count, noun) : fmt::format("{} {}", with_commas(count), noun);
    std::string shape;
    for (const u64 extent : extents) shape += (shape.empty() ? "" : " x ") + with_commas(extent);
    return shape.empty() ? text : shape + text.substr(text.find(' '));
}

}  // namespace warpchalk::inspect
