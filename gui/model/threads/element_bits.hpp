// A bit for each element of an array.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

// The bits of a word, of 64 elements, that stand for those from `first` and up to `end`.
inline u64 bits_in_word(u64 word, u64 first, u64 end) {
    const u64 from = first > word * 64 ? ~u64{0} << (first - word * 64) : ~u64{0};
    return end < word * 64 + 64 ? from & ((u64{1} << (end - word * 64)) - 1) : from;
}

class ElementBits {
public:
    explicit ElementBits(u64 count = 0) : count_(count), words_(static_cast<std::size_t>((count + 63) / 64)) {}

    void set(u64 first, u64 end, bool on) {
        end = std::min(end, count_);
        for (u64 word = first / 64; first < end && word * 64 < end; ++word) {
            const u64 bits = bits_in_word(word, first, end);
            words_[word] = on ? words_[word] | bits : words_[word] & ~bits;
        }
    }

    bool holds(u64 element) const { return element < count_ && (words_[element / 64] >> (element % 64) & 1) != 0; }

    // The first that is set at or after `from`; if there is none, a number past every array.
    u64 next(u64 from) const {
        for (u64 word = from / 64; word < words_.size(); ++word) {
            const u64 bits = words_[word] == 0 ? 0 : words_[word] & bits_in_word(word, from, count_);
            if (bits != 0) return word * 64 + static_cast<u64>(std::countr_zero(bits));
        }
        return ~u64{0};
    }

    u64 size() const {
        u64 total = 0;
        for (const u64 word : words_) total += word == 0 ? 0 : static_cast<u64>(std::popcount(word));
        return total;
    }

private:
    u64 count_;
    std::vector<u64> words_;
};

}  // namespace warpchalk::gui
