// DWARF 2 to 4, "Debugging Information Entries": the tree in `.debug_info`, before any meaning is given to it.
#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "sim/ptx/debug_sections.hpp"

namespace warpchalk::ptx::dwarf {

struct Damaged : std::runtime_error {
    Damaged() : std::runtime_error("damaged debug information") {}
};

// Reads little-endian data. Throws Damaged past the end.
class Cursor {
public:
    explicit Cursor(std::span<const u8> bytes, u64 offset = 0);

    bool done() const { return at_ == bytes_.size(); }
    std::size_t offset() const { return at_; }
    std::span<const u8> take(u64 count);
    u64 fixed(u32 bytes);
    u64 unsigned_leb();
    s64 signed_leb();
    std::string_view string();

private:
    std::span<const u8> bytes_;
    std::size_t at_;
};

enum class Tag : u16 {
    none = 0,
    array = 0x01,
    class_type = 0x02,
    enumeration = 0x04,
    parameter = 0x05,
    block = 0x0b,
    member = 0x0d,
    pointer = 0x0f,
    reference = 0x10,
    structure = 0x13,
    alias = 0x16,
    union_type = 0x17,
    inheritance = 0x1c,
    inlined = 0x1d,
    base = 0x24,
    const_type = 0x26,
    enumerator = 0x28,
    function = 0x2e,
    variable = 0x34,
    volatile_type = 0x35,
    restrict_type = 0x37,
    rvalue_reference = 0x42,
};

enum class At : u16 {
    none = 0,
    location = 0x02,
    name = 0x03,
    byte_size = 0x0b,
    bit_size = 0x0d,
    low_pc = 0x11,
    high_pc = 0x12,
    const_value = 0x1c,
    upper_bound = 0x2f,
    abstract_origin = 0x31,
    count = 0x37,
    member_location = 0x38,
    line = 0x3b,
    encoding = 0x3e,
    specification = 0x47,
    type = 0x49,
    ranges = 0x55,
};

struct Attribute {
    At name{};
    bool is_block = false;
    u64 number = 0;             // A reference is an offset from the start of the section.
    std::span<const u8> bytes;  // Of a block or a string.
};

struct Entry {
    Tag tag{};
    u64 offset = 0;
    u32 end = 0;  // The index just past its last descendant.
    u32 first_attribute = 0;
    u32 attribute_count = 0;
};

// The entries in the order of the section, which must outlive them.
class Entries {
public:
    // Throws Damaged, also for a tree more than 256 deep.
    explicit Entries(const DebugSections& sections);

    const std::vector<Entry>& all() const { return entries_; }
    std::vector<const Entry*> children(const Entry& entry) const;
    // An attribute that the entry lacks is looked for in its abstract origin or its specification.
    const Attribute* find(const Entry& entry, At name) const;
    u64 number(const Entry& entry, At name) const;
    std::string_view text(const Entry& entry, At name) const;
    const Entry* referred(const Entry& entry, At name) const;

private:
    void read_unit(Cursor& cursor, const DebugSections& sections);
    const Attribute* find_own(const Entry& entry, At name) const;
    const Entry* at_offset(u64 offset) const;

    std::vector<Entry> entries_;
    std::vector<Attribute> attributes_;
};

}  // namespace warpchalk::ptx::dwarf
