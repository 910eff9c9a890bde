// The numbers in an output buffer, field by field, and when they agree with the right ones.
#pragma once

#include <string>
#include <vector>

#include "scenarios/grading/marker/trial.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::grading {

// Holds every 64-bit integer and every double exactly.
using WideNumber = long double;

struct OutputNumber {
    WideNumber value = 0;
    bool is_integer = false;
};

struct RightOutput {
    std::vector<OutputNumber> numbers;
    // A handout of version 1 has doubles only, and nothing for what is not a plain number.
    bool is_typed = true;
};

// One number's place in an element.
struct NumberPlace {
    std::string path;  // ".pos[2].x"; empty where the element is the number.
    u64 offset = 0;
    inspect::ElementType type;
    bool is_plain = true;  // Else it is the bits of a pointer, of bit fields, or of a part of something wider.
};

// What a buffer holds at the end of a trial. Padding is left out.
struct GivenOutput {
    u64 element_bytes = 0;
    std::vector<NumberPlace> places;    // Of each element.
    std::vector<OutputNumber> numbers;  // Element by element, and place by place.
};

GivenOutput read_output(Trial& trial, const std::string& buffer, bool plain_only = false);

// The indices of those that disagree. Both have as many numbers.
std::vector<std::size_t> wrong_numbers(const GivenOutput& given, const RightOutput& right, f64 tolerance);

}  // namespace warpchalk::grading
