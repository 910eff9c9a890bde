// What programmers usually mean by the name of a parameter.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk::guessing {

// Of a whole number.
enum class Role : u8 {
    size,    // n, rows
    small,   // A size that is seldom large: radius, channels, iterations.
    pitch,   // From one row to the next: lda.
    step,    // stride, dilation
    offset,  // start, pad
    block,   // It repeats the size of the block.
    other,
};

// Whether the name, split at underscores, dots, digits and capitals, has one of `words`: " rows height ".
bool has_word(std::string_view name, std::string_view words);

Role role_by_name(std::string_view name);
// For any but a size, a pitch and a block.
s64 usual_whole_number(std::string_view name);
f64 usual_real_number(std::string_view name);
// Of a template's parameter or a macro. It is `square` if the block or a tile has that many rows and columns.
s64 usual_constant(std::string_view name, bool square);

}  // namespace warpchalk::guessing
