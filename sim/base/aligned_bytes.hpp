// A copyable run of bytes that starts on a 64-byte boundary, as vector instructions want.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/base/host_size.hpp"
#include "sim/base/types.hpp"

namespace warpchalk {

class AlignedBytes {
public:
    static constexpr std::size_t alignment = 64;

    std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
    const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }
    std::size_t size() const { return lines_.size() * alignment; }
    std::span<const std::byte> view() const { return {data(), size()}; }

    // Never shrinks. New bytes are zero.
    void grow_to(u64 bytes) {
        if (bytes > size()) lines_.resize((host_size(bytes) + alignment - 1) / alignment);
    }

private:
    struct alignas(alignment) Line {
        std::array<std::byte, alignment> bytes;
    };
    std::vector<Line> lines_;
};

}  // namespace warpchalk
