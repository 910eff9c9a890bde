// The user's source, as a picture quotes it.
#pragma once

#include <string>

#include "sim/base/source.hpp"

namespace warpchalk::gui {

// Without its indentation and its comment. Empty if there is no such line.
std::string quoted_code(const Sources& sources, const SourceLine& where);
// With the next few lines too, while a bracket is open.
std::string quoted_call(const Sources& sources, const SourceLine& where);
// A long name, such as a library's kernel has, without its namespaces and template arguments.
std::string brief_name(const std::string& name);
// An unoptimised build keeps some temporaries in global variables, each named after the whole of its function.
bool is_compilers_variable(std::string_view name);

}  // namespace warpchalk::gui
