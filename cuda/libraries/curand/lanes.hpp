// XORWOW, MRG32k3a and Philox have a sequence of words for each of the GPU's threads. These lanes take turns, and a
// turn uses more words for some distributions than for others, so the lanes drift apart. This follows them, to tell
// which words the normals of a call are made of.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "cuda/libraries/curand/host_generator.hpp"

namespace warpchalk::curand {

struct Words {
    std::vector<u64> values;  // For MRG32k3a, the bits of uniform doubles.
    u64 numbers_before = 0;   // How many of the numbers that they make were given out by the call before.
};

class Lanes {
public:
    // Empty for a type that has none.
    static std::optional<Lanes> of(curandRngType_t type);

    bool gives_uniforms() const { return type_ == CURAND_RNG_PSEUDO_MRG32K3A; }

    void set_offset(u64 offset);
    // The lanes are level again, at an offset that has moved on by one for each turn taken.
    void restart(const Seeding& seeding);

    // It has no values unless the draw is of normals.
    Words take(const Draw& draw);

private:
    explicit Lanes(curandRngType_t type) : type_(type) { restart({}); }

    u64 lane_count() const;
    // How many words of one lane lie side by side in what curandGenerate gives.
    u64 width() const { return type_ == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? 4 : 1; }
    u64 row_words() const { return lane_count() * width(); }
    u64 words_per_turn(const Draw& draw) const;
    u64 word(u64 lane, u64 index);
    void fetch_row();

    curandRngType_t type_;
    Seeding seeding_;
    u64 offset_ = 0;

    u64 cursor_ = 0;         // Within a row.
    std::vector<u64> used_;  // By each lane, counted from `source_offset_`.

    // A second generator, whose lanes stay level, and those of its rows that some lane has yet to pass.
    std::optional<HostGenerator> source_;
    u64 source_offset_ = 0;
    std::deque<std::vector<u64>> rows_;
    u64 first_row_ = 0;
};

}  // namespace warpchalk::curand
