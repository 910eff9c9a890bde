// Which of the device's results kernels worked out, and which they only handed back. It needs only a recording, and so
// nothing that a program does can sway it.
#pragma once

#include <vector>

#include "scenarios/grading/program/data_flow.hpp"

namespace warpchalk::grading {

// What disturbing the data that the host gave does to one piece of the results. Counts are of words.
struct PieceWork {
    u64 changed = 0;
    u64 combined = 0;          // They follow both halves of the data, and so come of several elements.
    bool is_copy = false;      // All of it lay in the host's data, in that order, however that was disturbed.
    bool says_little = false;  // It is always one small number, which may well equal one that the host gave.
};

// By DataFlow::results.
std::vector<PieceWork> work_in_round(const Recording& recording, const DataFlow& flow, FlowOptions options, u32 round,
                                     bool is_wary);

// A few results may escape change, or change, by chance. This many rounds rule that out.
inline constexpr u32 rounds_against_chance = 8;
inline constexpr u64 words_against_chance = 32;

}  // namespace warpchalk::grading
