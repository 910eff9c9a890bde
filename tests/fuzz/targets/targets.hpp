// What the fuzzers and the property tests both run: each way in for bytes that a stranger wrote.
#pragma once

#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpchalk::fuzz {

struct Target {
    std::string_view name;
    // False if the input was refused with a reason. Anything else that is thrown, and any crash, is a bug.
    bool (*accepts)(std::string_view input) = nullptr;
    std::vector<std::string> (*seeds)() = nullptr;  // Each is accepted.
    bool is_text = true;
};

std::span<const Target> targets();

// One small change that has a fair chance of leaving the input well formed: a number, a word or a line of a text, or
// a byte of anything else.
std::string mutated(std::string input, bool is_text, std::mt19937_64& random);

}  // namespace warpchalk::fuzz
