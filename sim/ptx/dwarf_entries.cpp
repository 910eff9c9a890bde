#include "sim/ptx/dwarf_entries.hpp"

#include <algorithm>

namespace warpchalk::ptx::dwarf {
namespace {

constexpr std::size_t max_entry_depth = 256;
constexpr std::size_t max_entry_attributes = 32;
constexpr u32 max_units = 64;

struct Abbreviation {
    Tag tag{};
    bool has_children = false;
    std::vector<std::pair<At, u64>> forms;
};

std::unordered_map<u64, Abbreviation> read_abbreviations(Cursor cursor) {
    std::unordered_map<u64, Abbreviation> table;
    for (u64 code = 0; !cursor.done() && (code = cursor.unsigned_leb()) != 0;) {
        Abbreviation& abbreviation = table[code];
        abbreviation.tag = static_cast<Tag>(cursor.unsigned_leb());
        abbreviation.has_children = cursor.fixed(1) != 0;
        while (true) {
            const u64 name = cursor.unsigned_leb();
            const u64 form = cursor.unsigned_leb();
            if (name == 0 && form == 0) break;
            if (abbreviation.forms.size() == max_entry_attributes) throw Damaged();
            abbreviation.forms.emplace_back(static_cast<At>(name), form);
        }
    }
    return table;
}

Attribute read_attribute(Cursor& cursor, u64 form, u64 unit, const DebugSections& sections) {
    const auto number = [](u64 value) { return Attribute{.number = value}; };
    const auto block = [&](u64 size) { return Attribute{.is_block = true, .bytes = cursor.take(size)}; };
    const auto string = [](std::string_view text) {
        return Attribute{.bytes = {reinterpret_cast<const u8*>(text.data()), text.size()}};
    };
    switch (form) {
        case 0x01:  // addr
        case 0x07:
            return number(cursor.fixed(8));  // data8
        case 0x03:
            return block(cursor.fixed(2));  // block2
        case 0x04:
            return block(cursor.fixed(4));  // block4
        case 0x05:
            return number(cursor.fixed(2));  // data2
        case 0x06:                           // data4
        case 0x17:
            return number(cursor.fixed(4));  // sec_offset
        case 0x08:
            return string(cursor.string());  // string
        case 0x09:                           // block
        case 0x18:
            return block(cursor.unsigned_leb());  // exprloc
        case 0x0a:
            return block(cursor.fixed(1));  // block1
        case 0x0b:                          // data1
        case 0x0c:
            return number(cursor.fixed(1));  // flag
        case 0x0d:
            return number(static_cast<u64>(cursor.signed_leb()));  // sdata
        case 0x0e:
            return string(Cursor(sections.strings, cursor.fixed(4)).string());  // strp
        case 0x0f:
            return number(cursor.unsigned_leb());  // udata
        case 0x10:
            return number(cursor.fixed(8));  // ref_addr
        case 0x11:
        case 0x12:
        case 0x13:
        case 0x14:
            return number(unit + cursor.fixed(1U << (form - 0x11)));  // ref1 to ref8
        case 0x15:
            return number(unit + cursor.unsigned_leb());  // ref_udata
        case 0x19:
            return number(1);  // flag_present
        default:
            throw Damaged();
    }
}

}  // namespace

Cursor::Cursor(std::span<const u8> bytes, u64 offset) : bytes_(bytes), at_(offset) {
    if (offset > bytes.size()) throw Damaged();
}

std::span<const u8> Cursor::take(u64 count) {
    if (count > bytes_.size() - at_) throw Damaged();
    at_ += count;
    return bytes_.subspan(at_ - count, count);
}

u64 Cursor::fixed(u32 bytes) {
    u64 value = 0;
    u32 shift = 0;
    for (const u64 byte : take(bytes)) {
        value |= byte << shift;
        shift += 8;
    }
    return value;
}

u64 Cursor::unsigned_leb() {
    u64 value = 0;
    for (u32 shift = 0; shift < 64; shift += 7) {
        const u64 byte = fixed(1);
        value |= (byte & 0x7fU) << shift;
        if (byte < 0x80) return value;
    }
    throw Damaged();
}

s64 Cursor::signed_leb() {
    const std::size_t begin = at_;
    const u64 value = unsigned_leb();
    const std::size_t spare = 64 - std::min<std::size_t>(64, 7 * (at_ - begin));
    return static_cast<s64>(value << spare) >> spare;
}

std::string_view Cursor::string() {
    const std::span<const u8> rest = bytes_.subspan(at_);
    const auto length = static_cast<std::size_t>(std::ranges::find(rest, u8{0}) - rest.begin());
    return {reinterpret_cast<const char*>(take(length + 1).data()), length};
}

Entries::Entries(const DebugSections& sections) {
    Cursor cursor(sections.info);
    for (u32 units = 0; !cursor.done(); ++units) {
        if (units == max_units) throw Damaged();
        read_unit(cursor, sections);
    }
}

void Entries::read_unit(Cursor& cursor, const DebugSections& sections) {
    const u64 unit = cursor.offset();
    const u64 end = unit + 4 + cursor.fixed(4);
    const u64 version = cursor.fixed(2);
    const auto abbreviations = read_abbreviations(Cursor(sections.abbreviations, cursor.fixed(4)));
    if (version < 2 || version > 4 || cursor.fixed(1) != 8) throw Damaged();
    std::vector<std::size_t> open;
    while (cursor.offset() < end) {
        const u64 offset = cursor.offset();
        const u64 code = cursor.unsigned_leb();
        if (code == 0) {
            if (open.empty()) continue;
            entries_[open.back()].end = static_cast<u32>(entries_.size());
            open.pop_back();
            continue;
        }
        const auto found = abbreviations.find(code);
        if (found == abbreviations.end() || open.size() == max_entry_depth) throw Damaged();
        const Abbreviation& abbreviation = found->second;
        if (abbreviation.has_children) open.push_back(entries_.size());
        entries_.push_back({abbreviation.tag, offset, static_cast<u32>(entries_.size() + 1),
                            static_cast<u32>(attributes_.size()), static_cast<u32>(abbreviation.forms.size())});
        for (const auto& [name, form] : abbreviation.forms) {
            attributes_.push_back(read_attribute(cursor, form, unit, sections));
            attributes_.back().name = name;
        }
    }
    for (const std::size_t index : open) entries_[index].end = static_cast<u32>(entries_.size());
}

std::vector<const Entry*> Entries::children(const Entry& entry) const {
    std::vector<const Entry*> found;
    for (auto index = static_cast<u32>(&entry - entries_.data()) + 1; index < entry.end; index = entries_[index].end)
        found.push_back(&entries_[index]);
    return found;
}

const Attribute* Entries::find_own(const Entry& entry, At name) const {
    for (const Attribute& attribute : std::span(attributes_).subspan(entry.first_attribute, entry.attribute_count))
        if (attribute.name == name) return &attribute;
    return nullptr;
}

const Entry* Entries::at_offset(u64 offset) const {
    const auto found = std::ranges::lower_bound(entries_, offset, {}, &Entry::offset);
    return found != entries_.end() && found->offset == offset ? &*found : nullptr;
}

const Attribute* Entries::find(const Entry& entry, At name) const {
    const Entry* at = &entry;
    for (u32 hops = 0; at != nullptr && hops < 4; ++hops) {
        if (const Attribute* attribute = find_own(*at, name)) return attribute;
        const Attribute* origin = find_own(*at, At::abstract_origin);
        if (origin == nullptr) origin = find_own(*at, At::specification);
        at = origin != nullptr ? at_offset(origin->number) : nullptr;
    }
    return nullptr;
}

u64 Entries::number(const Entry& entry, At name) const {
    const Attribute* attribute = find(entry, name);
    return attribute != nullptr ? attribute->number : 0;
}

std::string_view Entries::text(const Entry& entry, At name) const {
    constexpr std::size_t longest = 1000;
    const Attribute* attribute = find(entry, name);
    if (attribute == nullptr) return {};
    return {reinterpret_cast<const char*>(attribute->bytes.data()), std::min(attribute->bytes.size(), longest)};
}

const Entry* Entries::referred(const Entry& entry, At name) const {
    const Attribute* attribute = find(entry, name);
    return attribute != nullptr ? at_offset(attribute->number) : nullptr;
}

}  // namespace warpchalk::ptx::dwarf
