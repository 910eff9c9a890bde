// Reads and writes the preprocessor's lines, without acting on them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/function_ref.hpp"

namespace warpchalk::inspect {

// "define", from "#  define".
std::string_view directive_word(std::string_view directive);
// The name with its quotes or brackets, if the line is a plain #include; else empty. Comments must be gone.
std::string_view included_header(std::string_view line);
// A compiler may take any character outside ASCII for a space.
std::string_view after_spaces(std::string_view text);

// `rewrite` is given each directive, from its `#` through its line end. Those in comments and strings are none.
std::string with_directives_rewritten(std::string_view text, FunctionRef<std::string(std::string_view)> rewrite);
// "#define TILE 16\n" for each "NAME" or "NAME=VALUE" of -D.
std::string define_lines(const std::vector<std::string>& defines);

}  // namespace warpchalk::inspect
