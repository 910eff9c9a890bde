// Keeps a student's source from reaching other files, and from passing itself off as library code.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sim/base/source.hpp"

namespace warpchalk::grading {

// Comments and control characters become spaces. Lines keep their numbers.
std::string without_comments(std::string text);

// Gives what an #include of this name should say instead, such as "<cuda_fp16.h>", or nothing to leave it out.
using IncludeResolver = std::function<std::optional<std::string>(const std::string& name, unsigned line)>;

// Rewrites each plain #include. Adds the lines that it wrote to `approved`.
std::string with_includes_resolved(std::string_view text, const IncludeResolver& resolve,
                                   std::set<std::string>& approved);

// Whether the compiler has a header of this name that can include nothing but the toolkit's.
bool is_toolkit_header(const std::string& name);
// Whether nvcc may look for this name among the toolkit's headers and the host compiler's.
bool may_be_system_header(const std::string& name);

// The last word on the text that the compiler will get. It goes by lines and trusts no lexer, so a directive that is
// disguised is refused whether or not it would work. Throws SourceError.
void check_confined(const std::string& file, std::string_view text, const std::set<std::string>& approved,
                    bool allows_inline_ptx);
// Throws SourceError if `##` could make `asm` of the text's words.
void refuse_pasted_asm(const std::string& file, std::string_view text);
// For a line as the preprocessor has left it, where macros may have made a directive or `asm`. Throws SourceError.
void check_expanded_line(const SourceLine& where, std::string_view line, bool allows_inline_ptx);

}  // namespace warpchalk::grading
