// Words as a shell writes and reads them. Nothing here starts one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpchalk {

// Quoted where it needs to be.
std::string shell_word(std::string_view word);

// Splits at white space, with a shell's quotes and backslashes and none of its expansions.
std::vector<std::string> split_words(std::string_view text);

}  // namespace warpchalk
