// What a word processor does to code.
#pragma once

#include <string>
#include <string_view>

namespace warpchalk {

// Names the first character in `line` that a word processor puts in place of a plain one, such as a curly quote or a
// non-breaking space, in a sentence. Empty if there is none.
std::string pasted_character_hint(std::string_view line);

}  // namespace warpchalk
