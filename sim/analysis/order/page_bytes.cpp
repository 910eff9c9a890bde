#include "sim/analysis/order/page_bytes.hpp"

#include <bit>

namespace warpchalk::order {
namespace {

// The bits of one word that lie in a range.
u64 word_of_range(u32 index, u32 begin, u32 end) {
    const auto below = [&](u32 byte) {
        return byte >= 64 * index + 64 ? ~u64{0} : byte <= 64 * index ? 0 : (u64{1} << (byte % 64)) - 1;
    };
    return below(end) & ~below(begin);
}

}  // namespace

u64 PageBytes::word(u32 index) const {
    return bits_ ? (*bits_)[index] : word_of_range(index, begin_, end_);
}

std::optional<u32> PageBytes::first_within(u32 begin, u32 end) const {
    begin = std::max(begin, begin_);
    end = std::min(end, end_);
    if (begin >= end) return std::nullopt;
    for (u32 index = begin / 64; 64 * index < end; ++index)
        if (const u64 found = word(index) & word_of_range(index, begin, end))
            return 64 * index + static_cast<u32>(std::countr_zero(found));
    return std::nullopt;
}

void PageBytes::spell_out() {
    if (bits_) return;
    auto bits = std::make_unique<Bits>();
    for (u32 index = begin_ / 64; 64 * index < end_; ++index) (*bits)[index] = word(index);
    bits_ = std::move(bits);
}

void PageBytes::set_bits(u32 begin, u32 end) {
    if (!bits_) spell_out();
    if (begin % 64 + (end - begin) < 64) {
        (*bits_)[begin / 64] |= ((u64{1} << (end - begin)) - 1) << (begin % 64);
        return;
    }
    for (u32 index = begin / 64; 64 * index < end; ++index) (*bits_)[index] |= word_of_range(index, begin, end);
}

void PageBytes::add(const PageBytes& other) {
    if (other.empty()) return;
    if (!other.bits_) return add(other.begin_, other.end_);
    spell_out();
    for (u32 index = other.begin_ / 64; 64 * index < other.end_; ++index) (*bits_)[index] |= other.word(index);
    begin_ = std::min(begin_, other.begin_);
    end_ = std::max(end_, other.end_);
}

void PageBytes::remove(const PageBytes& other) {
    if (!other.bits_ && other.begin_ <= begin_ && other.end_ >= end_) {
        *this = {};
        return;
    }
    spell_out();
    for (u32 index = begin_ / 64; 64 * index < end_; ++index) (*bits_)[index] &= ~other.word(index);
    compact();
}

void PageBytes::compact() {
    if (!bits_) return;
    u32 lowest = page_size;
    u32 end = 0;
    u32 count = 0;
    for (u32 index = begin_ / 64; 64 * index < end_; ++index) {
        const u64 bits = (*bits_)[index];
        if (bits == 0) continue;
        lowest = std::min(lowest, 64 * index + static_cast<u32>(std::countr_zero(bits)));
        end = 64 * index + static_cast<u32>(std::bit_width(bits));
        count += static_cast<u32>(std::popcount(bits));
    }
    begin_ = lowest;
    end_ = end;
    if (count == 0 || count == end - lowest) bits_.reset();
}

}  // namespace warpchalk::order
