// One SM's L1: lines of sectors in sets, of which the least recently used makes room.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/base/digest.hpp"

namespace warpchalk::timing {

class L1Cache {
public:
    struct Line {
        u64 number = ~u64{0};
        u32 words = 0;  // That it holds.
        u32 used = 0;
        u32 filled_in_round = 0;
        u32 filled_by = 0;
    };

    explicit L1Cache(std::size_t lines) : sets_(std::max<std::size_t>(lines / ways, 1)), lines_(sets_ * ways) {}

    // A line that was not there holds no words.
    Line& touch(u64 number) {
        // Successive lines go to successive sets, and each run of them starts at a set of its own.
        const u64 scattered = number % run + (Digest().add(number / run).value() >> 40);
        const std::span<Line> set = std::span(lines_).subspan(static_cast<u32>(scattered) % sets_ * ways, ways);
        auto line = std::ranges::find(set, number, &Line::number);
        if (line == set.end()) {
            line = std::ranges::min_element(set, {}, &Line::used);
            *line = {.number = number};
        }
        line->used = ++clock_;
        return *line;
    }

private:
    static constexpr std::size_t ways = 16;
    static constexpr u64 run = 8;

    std::size_t sets_;
    std::vector<Line> lines_;
    u32 clock_ = 0;
};

}  // namespace warpchalk::timing
