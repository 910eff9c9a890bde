// A comparison in words, with what its differences have in common: that is often the bug's signature.
#pragma once

#include "sim/reference/comparison.hpp"

namespace warpchalk::reference {

// "c differs from the host's array ref in 12 of 144 elements."
std::string verdict_sentence(const Comparison& comparison);
// What counts as a difference, and the largest that there is.
std::string tolerance_sentence(const Comparison& comparison);
// How many elements a row has, by the kernel or else the reference's file; 0 if neither tells. It moves the replay.
std::size_t known_width(Replay& replay, const Comparison& comparison);
// Where the differences lie, and what they are like. `width` is that of a row in elements, or 0.
std::vector<std::string> pattern_sentences(const Comparison& comparison, std::size_t width);

}  // namespace warpchalk::reference
