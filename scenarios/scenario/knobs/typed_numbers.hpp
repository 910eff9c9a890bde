// Numbers as a person types them, in any locale.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

// Spaces, commas, semicolons and brackets all part one number from the next: "7 2 11", "[[0, 1], [1, 2.5]]".
// Empty if anything else is there.
std::optional<std::vector<f64>> read_numbers(std::string_view text);

}  // namespace warpchalk
