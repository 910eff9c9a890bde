#include "sim/ptx/dwarf_types.hpp"

#include <algorithm>
#include <utility>

namespace warpchalk::ptx::dwarf {
namespace {

// These are records that wrap their bits, so only their names say that they are numbers, and of which kind.
bool names_short_float(std::string_view name) {
    if (name.starts_with("const ")) name.remove_prefix(6);
    return name == "half" || name == "__half" || name == "nv_bfloat16" || name == "__nv_bfloat16";
}

using TypeKind = SourceType::Kind;

constexpr u32 max_type_depth = 64;

TypeKind encoded_kind(u64 encoding, u64 size) {
    if (size > 8 || !std::has_single_bit(size)) return TypeKind::unknown;
    if (encoding == 2) return TypeKind::boolean;
    if (encoding == 4) return size >= 4 ? TypeKind::floating : TypeKind::unknown;
    if (encoding == 5 || encoding == 6) return TypeKind::signed_integer;
    return encoding == 7 || encoding == 8 || encoding == 0x10 ? TypeKind::unsigned_integer : TypeKind::unknown;
}

bool is_named_type(Tag tag) {
    return tag == Tag::structure || tag == Tag::class_type || tag == Tag::union_type || tag == Tag::enumeration ||
           tag == Tag::alias;
}

}  // namespace

TypeReader::TypeReader(const Entries& entries, DebugNames& names)
    : entries_(entries), names_(names), void_(keep({.name = "void"})) {
    for (const Entry& entry : entries.all()) {
        if (!is_named_type(entry.tag)) continue;
        const SourceType* type = read(entry, 0);
        const auto [known, added] = names.types.emplace(entries.text(entry, At::name), type);
        const SourceType* other = known->second;
        if (other != nullptr &&
            (other->kind != type->kind || other->size != type->size || other->members != type->members))
            known->second = nullptr;
    }
    for (const auto& [entry, members] : std::exchange(unfilled_, {})) read_members(*entry, *members);
}

const SourceType* TypeReader::keep(SourceType type) {
    constexpr std::size_t longest_name = 200;
    if (type.name.size() > longest_name) type.name.replace(longest_name - 3, std::string::npos, "...");
    return &names_.type_store.emplace_back(std::move(type));
}

const SourceType* TypeReader::type_of(const Entry& entry, u32 depth) {
    const Entry* type = entries_.referred(entry, At::type);
    return type != nullptr ? read(*type, depth + 1) : void_;
}

const SourceType* TypeReader::read(const Entry& entry, u32 depth) {
    if (depth > max_type_depth) return void_;
    // A type that is defined by itself finds void here.
    const auto [known, added] = by_offset_.emplace(entry.offset, void_);
    return added ? by_offset_[entry.offset] = keep(describe(entry, depth)) : known->second;
}

SourceType TypeReader::describe(const Entry& entry, u32 depth) {
    SourceType type{.name = std::string(entries_.text(entry, At::name)),
                    .size = std::min<u64>(entries_.number(entry, At::byte_size), 0xffff'ffff)};
    switch (entry.tag) {
        case Tag::base:
            type.kind = encoded_kind(entries_.number(entry, At::encoding), type.size);
            return type;
        case Tag::pointer:
            return pointer_to(*type_of(entry, depth));
        case Tag::reference:
        case Tag::rvalue_reference:
            return reference_to(*type_of(entry, depth));
        case Tag::const_type:
            return const_version(*type_of(entry, depth));
        case Tag::volatile_type:
        case Tag::restrict_type:
            return *type_of(entry, depth);
        case Tag::array:
            return describe_array(entry, depth);
        case Tag::alias: {
            SourceType same = *type_of(entry, depth);
            if (!names_short_float(same.name) || names_short_float(type.name)) same.name = type.name;
            return same;
        }
        default:
            break;
    }
    if (!is_named_type(entry.tag)) return type;
    type.kind = entry.tag == Tag::enumeration ? encoded_kind(5, type.size) : TypeKind::record;
    std::vector<Member>& members = names_.member_store.emplace_back();
    unfilled_.emplace_back(&entry, &members);
    type.members = &members;
    return type;
}

SourceType TypeReader::describe_array(const Entry& entry, u32 depth) {
    const SourceType* type = type_of(entry, depth);
    std::vector<const Entry*> ranges = entries_.children(entry);
    if (ranges.empty()) return array_of(*type, 0);
    if (ranges.size() > max_type_depth) throw Damaged();
    std::ranges::reverse(ranges);
    for (const Entry* range : ranges) {
        const Attribute* last = entries_.find(*range, At::upper_bound);
        type = keep(array_of(*type, last != nullptr ? last->number + 1 : entries_.number(*range, At::count)));
    }
    return *type;
}

void TypeReader::read_members(const Entry& entry, std::vector<Member>& members) {
    for (const Entry* child : entries_.children(entry)) {
        Member member{.name = std::string(entries_.text(*child, At::name)), .type = type_of(*child)};
        const Attribute* place = entries_.find(*child, At::member_location);
        if (child->tag == Tag::enumerator) {
            member.value = entries_.number(*child, At::const_value);
        } else if (child->tag != Tag::member && child->tag != Tag::inheritance) {
            continue;
        } else if (place != nullptr && place->is_block) {
            Cursor cursor(place->bytes);
            if (cursor.fixed(1) != 0x23) continue;  // Anything but DW_OP_plus_uconst is a virtual base.
            member.value = cursor.unsigned_leb();
        } else if (place != nullptr) {
            member.value = place->number;
        }
        // The compiler gives a base class as a member with this prefix.
        if (member.name.starts_with("__b_")) member.name.clear();
        member.bit_field = entries_.find(*child, At::bit_size) != nullptr;
        members.push_back(std::move(member));
    }
}

}  // namespace warpchalk::ptx::dwarf
