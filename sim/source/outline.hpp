// Splits a file into its top-level declarations, by brackets and semicolons alone. Unlike `parse_sources` it expands
// nothing and drops nothing, so that the text can be cut along them. It accepts any text.
// Not modelled: macros that stand for brackets.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "sim/source/c_lexer.hpp"

namespace warpchalk::inspect {

struct SplitSource {
    // Without comments, directives, and what `#if 0` leaves out. A brace that repeats one of an earlier branch of its
    // #if has the kind of a comment.
    std::vector<Token> code;
    std::vector<std::vector<Token>> directives;
};

SplitSource split_directives(std::string_view text);

struct OuterDeclaration {
    Tokens tokens;
    Tokens body;               // Within its first braces.
    bool is_function = false;  // With a body, or for a prototype without.
    bool is_template = false;
    bool is_broken = false;                  // Its brackets do not match.
    std::set<std::string_view> outer_words;  // Those that lie in no brackets.
    std::vector<std::string_view> names;     // What it declares.

    // False for a prototype, and for an `extern` variable.
    bool is_definition() const;
};

// Looks into namespaces and `extern "C"` blocks, whose own tokens belong to no declaration.
std::vector<OuterDeclaration> declarations_in(Tokens code);

}  // namespace warpchalk::inspect
