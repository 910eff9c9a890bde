#include "sim/format/chalk_fields.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::chalk {
namespace {

// A key is a field's number and then two bits of type.
constexpr u32 key_type_bits = 2;
constexpr u64 end_of_record_key = 0;
constexpr std::size_t largest_copied_value = 4096;

FieldType type_of_key(u64 key) {
    return static_cast<FieldType>(key % (1U << key_type_bits));
}

}  // namespace

void MemoryBudget::spend(u64 bytes) {
    if (bytes > limit_ - spent_) {
        throw Unsupported(fmt::format("unpacked, it would pass the limit of {}", counted(limit_, "byte")));
    }
    spent_ += bytes;
}

void FieldWriter::number(u32 field, u64 value) {
    put_key(field, FieldType::number);
    put_varint(value);
}

void FieldWriter::bytes(u32 field, std::string_view value) {
    put_key(field, FieldType::bytes);
    put_varint(value.size());
    if (value.size() <= largest_copied_value) {
        own_ += value;
        return;
    }
    borrowed_.push_back({own_.size(), value});
    borrowed_bytes_ += value.size();
}

void FieldWriter::begin_record(u32 field) {
    put_key(field, FieldType::record);
}

void FieldWriter::end_record() {
    put_varint(end_of_record_key);
}

std::vector<std::string_view> FieldWriter::pieces() const {
    const std::string_view own = own_;
    std::vector<std::string_view> pieces;
    std::size_t done = 0;
    for (const Borrowed& borrowed : borrowed_) {
        pieces.push_back(own.substr(done, borrowed.after - done));
        pieces.push_back(borrowed.bytes);
        done = borrowed.after;
    }
    pieces.push_back(own.substr(done));
    return pieces;
}

void FieldWriter::put_key(u32 field, FieldType type) {
    put_varint(u64{field} << key_type_bits | static_cast<u64>(type));
}

void FieldWriter::put_varint(u64 value) {
    for (; value >= 0x80; value >>= 7) own_ += static_cast<char>(value | 0x80);
    own_ += static_cast<char>(value);
}

bool FieldReader::find(u32 field, FieldType type) {
    for (;;) {
        const std::string_view before = rest_;
        const u64 key = number();
        if (key == end_of_record_key || key >> key_type_bits > field) {
            rest_ = before;
            return false;
        }
        if (key >> key_type_bits == field) {
            if (type_of_key(key) != type) throw Damaged("a field has the wrong type");
            return true;
        }
        skip_value(key);
    }
}

u64 FieldReader::number() {
    u64 value = 0;
    for (u32 shift = 0; shift < 64; shift += 7) {
        if (rest_.empty()) throw Damaged("a record ends too soon");
        const auto byte = static_cast<u8>(rest_.front());
        rest_.remove_prefix(1);
        value |= u64{byte & 0x7fU} << shift;
        if (byte < 0x80) return value;
    }
    throw Damaged("a number is too long");
}

std::string_view FieldReader::bytes() {
    const u64 size = number();
    if (size > rest_.size()) throw Damaged("a field is longer than its chunk");
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
}

void FieldReader::end_record() {
    for (u64 key = number(); key != end_of_record_key; key = number()) skip_value(key);
}

// Counts depth instead of recursing, so that no nesting can overflow the stack.
void FieldReader::skip_value(u64 key) {
    for (u64 depth = 0;; key = number()) {
        if (key == end_of_record_key) {
            --depth;
        } else if (type_of_key(key) == FieldType::number) {
            number();
        } else if (type_of_key(key) == FieldType::bytes) {
            bytes();
        } else if (type_of_key(key) == FieldType::record) {
            ++depth;
        } else {
            throw Damaged("a field has no known type");
        }
        if (depth == 0) return;
    }
}

}  // namespace warpchalk::chalk
