// What the kernels of shaping.cu are given. Each thread makes two normals of a generator's words.
#pragma once

#include <cstdint>

namespace warpchalk::curand {

enum class Method : std::uint32_t {
    box_muller,              // Of two words for floats, and of four for doubles.
    box_muller_of_uniforms,  // Of the bits of two doubles.
    inverse,                 // Of one word each.
    inverse_of_wide_words,
};

struct Shaping {
    std::uint64_t words = 0;  // Addresses. Each word takes 64 bits.
    std::uint64_t numbers = 0;
    std::uint64_t pairs = 0;
    double mean = 0;
    double deviation = 0;
    Method method = Method::box_muller;
    std::uint32_t exponentiates = 0;
};

}  // namespace warpchalk::curand
