// Expands the user's macros, and remembers where each token came from.
// Headers that are not the user's are not read. A macro that depends on them is left as a name, and both sides of an
// `#if` that depends on them are kept. Expansion stops at 64 levels, or after a million tokens.
#pragma once

#include <deque>

#include "sim/base/source.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::inspect {

struct TextPlace {
    u32 line = 0;
    u32 column = 0;
    auto operator<=>(const TextPlace&) const = default;
};

struct CodeToken {
    TokenKind kind = TokenKind::punctuation;
    std::string_view text;
    bool spaced = false;
    bool from_macro = false;  // From a macro's body: it is then placed at the whole of the macro's use.
    u32 file = 0;             // Into the Sources.
    TextPlace begin;
    TextPlace end;
    // The outermost macro without parameters that it came from, and a number for that use of it.
    std::string_view macro;
    u32 expansion = 0;

    bool is_name() const { return is_word(kind) && kind != TokenKind::keyword; }
};

// The tokens of one file and of the user's headers that it includes; all of these are marked in `seen`.
// The tokens point into `sources` and into `store`.
std::vector<CodeToken> preprocess(const Sources& sources, u32 file, std::vector<bool>& seen,
                                  std::deque<std::string>& store);

}  // namespace warpchalk::inspect
