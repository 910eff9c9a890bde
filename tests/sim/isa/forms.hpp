// Instruction forms with the results that an H100 gave for them.
#pragma once

#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::testing {

struct Form {
    // Instructions that compute d from a, b, c and e. They may use t and u (32 bits), g and h (16), and p and q.
    std::string ptx;
    std::vector<u32> bits;                // Of d, a, b, c and e; 1 for a predicate.
    std::vector<std::vector<u64>> cases;  // The sources, and then the result.

    bool has(const std::string& text) const { return ptx.find(text) != std::string::npos; }
    bool is_approximate() const { return has(".approx") || has(".full"); }
};

// instructions.txt
std::vector<Form> basic_forms();
// more_instructions.txt
std::vector<Form> further_forms();

struct Arrangement {
    std::string machine = "h100";
    // Only two threads in three execute the instructions. The others keep `untouched` in d.
    bool guarded = false;
    // The result goes to the first source that has its size.
    bool in_place = false;

    static constexpr u64 untouched = 0x5a5a'5a5a'5a5a'5a5b;
    bool executes(std::size_t thread) const { return !guarded || thread % 3 != 1; }
};

// One result for each case. Throws if the form is refused.
std::vector<u64> evaluate(const Form& form, const Arrangement& arrangement = {});

}  // namespace warpchalk::testing
