// What a mistyped name was probably meant to be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpchalk {

// The closest of `names`, if any is close. Case, and '-' against '_', count for nothing.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names);

// A sentence to follow "there is no such ...": "Did you mean 'stride'?", or else "Expected 'a', 'b' or 'c'."
// Empty if there are no names.
std::string suggestion(std::string_view typed, std::span<const std::string> names);

}  // namespace warpchalk
