// Splits CUDA C++ into tokens, for colouring and for parsing. It accepts any text.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::inspect {

enum class TokenKind : u8 {
    identifier,
    keyword,  // `if`, `const`, `__global__`
    type,     // `int`, `float4`, `size_t`
    builtin,  // `threadIdx`, `__syncthreads`, `atomicAdd`
    number,
    string,  // Character literals too.
    comment,
    directive,  // `#define`: the sign and the word. The rest of its line is ordinary tokens.
    punctuation,
};

inline bool is_word(TokenKind kind) {
    return kind <= TokenKind::builtin;
}

struct Token {
    TokenKind kind = TokenKind::punctuation;
    std::string_view text;     // Into the text that was split.
    u32 line = 0;              // From 1.
    u32 column = 0;            // From 1, in bytes.
    bool spaced = false;       // Space or a comment comes before it.
    bool starts_line = false;  // Nothing but comments lies between it and a line end that has no backslash.
    bool in_directive = false;
};

using Tokens = std::span<const Token>;

std::vector<Token> c_tokens(std::string_view text);
// Without the comments.
std::vector<Token> code_tokens(std::string_view text);
// The position of the partner of an opening bracket, or `tokens.size()` if it has none. Any other token is its own.
std::size_t closing_bracket(Tokens tokens, std::size_t open);
// In ASCII, and without `$`.
bool is_identifier(std::string_view text);

// `words` has a space before and after each word: " if else ".
bool is_among(std::string_view word, std::string_view words);

// The bytes from `begin` up to `end` of one line, counted from 0.
struct Highlight {
    TokenKind kind = TokenKind::punctuation;
    u32 begin = 0;
    u32 end = 0;
};

// Element n holds the tokens of line n + 1. One that spans lines, such as a comment, has a part in each.
std::vector<std::vector<Highlight>> highlight(std::string_view text);

}  // namespace warpchalk::inspect
