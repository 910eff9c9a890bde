// A quick 64-bit hash for telling states apart and for seeding. It is no defence against anyone.
#pragma once

#include <cstring>
#include <span>

#include "sim/base/types.hpp"

namespace warpchalk {

class Digest {
public:
    constexpr Digest& add(u64 value) {
        state_ = (state_ ^ value) * 0x9e37'79b9'7f4a'7c15;
        state_ ^= state_ >> 29;
        return *this;
    }

    Digest& add(std::span<const std::byte> bytes) {
        add(bytes.size());
        for (; bytes.size() >= sizeof(u64); bytes = bytes.subspan(sizeof(u64))) {
            u64 word = 0;
            std::memcpy(&word, bytes.data(), sizeof word);
            add(word);
        }
        for (const std::byte rest : bytes) add(static_cast<u64>(rest));
        return *this;
    }

    constexpr u64 value() const { return Digest(*this).add(1).state_; }

private:
    u64 state_ = 0x243f'6a88'85a3'08d3;
};

}  // namespace warpchalk
