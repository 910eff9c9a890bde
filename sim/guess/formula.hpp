// A scenario's expression before its knobs have names: each stands in it as a key between backticks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.hpp"

namespace warpchalk::guessing {

using Formula = std::string;

inline Formula slot(std::string_view key) {
    return '`' + std::string(key) + '`';
}

// With repeats.
std::vector<std::string> keys_in(std::string_view formula);
std::string with_slots_filled(std::string_view formula, FunctionRef<std::string(const std::string& key)> fill);
// In brackets, unless it is one word or one call.
Formula as_operand(const Formula& formula);
Formula product_of(const std::vector<Formula>& factors);

// "blockDim.x"
std::string axis_key(std::string_view vector, std::size_t axis);

}  // namespace warpchalk::guessing
