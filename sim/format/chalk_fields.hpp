// Records of numbered fields, as a `.chalk` chunk holds them (docs/recording.md). FieldWriter and FieldReader have the
// same calls, so that one description of a type serves both.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::chalk {

// What is wrong with the bytes; the caller adds the name of the file.
class Damaged : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Counts what a reader allocates, since a few bytes of a hostile file can ask for any amount.
class MemoryBudget {
public:
    explicit MemoryBudget(u64 limit) : limit_(limit) {}
    // Throws Unsupported past the limit.
    void spend(u64 bytes);

private:
    u64 limit_;
    u64 spent_ = 0;
};

enum class FieldType : u8 { number, bytes, record };

class FieldWriter {
public:
    void number(u32 field, u64 value);
    // A large value is not copied: it must outlive the use of `pieces`.
    void bytes(u32 field, std::string_view value);
    void begin_record(u32 field);
    void end_record();

    u64 size() const { return own_.size() + borrowed_bytes_; }
    // All that was written, in order.
    std::vector<std::string_view> pieces() const;

private:
    struct Borrowed {
        std::size_t after = 0;  // Into `own_`.
        std::string_view bytes;
    };

    void put_key(u32 field, FieldType type);
    void put_varint(u64 value);

    std::string own_;
    std::vector<Borrowed> borrowed_;
    u64 borrowed_bytes_ = 0;
};

// Fields are asked for in rising order; those that nobody asks for are skipped. Throws Damaged.
class FieldReader {
public:
    // `owner` keeps `bytes` alive, for values that go on pointing into them.
    FieldReader(std::string_view bytes, std::shared_ptr<const void> owner, MemoryBudget& budget)
        : rest_(bytes), owner_(std::move(owner)), budget_(budget) {}

    // Moves to the next value of `field` in this record, if there is one. The matching call below must follow.
    bool find(u32 field, FieldType type);
    u64 number();
    std::string_view bytes();
    void end_record();

    const std::shared_ptr<const void>& owner() const { return owner_; }
    MemoryBudget& budget() { return budget_; }

private:
    void skip_value(u64 key);

    std::string_view rest_;
    std::shared_ptr<const void> owner_;
    MemoryBudget& budget_;
};

}  // namespace warpchalk::chalk
