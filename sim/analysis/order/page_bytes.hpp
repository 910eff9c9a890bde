// Some of the bytes of one page: a range while they have no gap, and else a bit for each.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "sim/base/types.hpp"

namespace warpchalk::order {

inline constexpr u32 page_size = 4096;

// Visits (page, first byte in it, byte after the last).
template <class Visit>
void for_each_page(Address address, u64 size, const Visit& visit) {
    while (size != 0) {
        const auto begin = static_cast<u32>(address % page_size);
        const auto part = static_cast<u32>(std::min<u64>(size, page_size - begin));
        visit(address / page_size, begin, begin + part);
        address += part;
        size -= part;
    }
}

class PageBytes {
public:
    PageBytes() = default;
    PageBytes(u32 begin, u32 end) : begin_(begin), end_(end) {}

    bool empty() const { return begin_ >= end_; }
    // The page's size, if it is empty.
    u32 lowest() const { return begin_; }
    bool may_meet(const PageBytes& other) const { return begin_ < other.end_ && other.begin_ < end_; }
    std::optional<u32> first_within(u32 begin, u32 end) const;

    void add(u32 begin, u32 end) {
        if (bits_ || (!empty() && (begin > end_ || end < begin_))) set_bits(begin, end);
        begin_ = std::min(begin_, begin);
        end_ = std::max(end_, end);
    }
    void add(const PageBytes& other);
    void remove(const PageBytes& other);
    // Becomes a range again, if its gaps have been filled.
    void compact();

private:
    using Bits = std::array<u64, page_size / 64>;

    u64 word(u32 index) const;
    void spell_out();
    void set_bits(u32 begin, u32 end);

    u32 begin_ = page_size;  // These two bound the bits as well.
    u32 end_ = 0;
    std::unique_ptr<Bits> bits_;
};

}  // namespace warpchalk::order
