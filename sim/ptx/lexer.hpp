// PTX ISA, "Syntax": tokens, read one at a time, with the checks that every part of the parser needs.
// Not modelled: preprocessor lines, which no compiler leaves in its output.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk::ptx {

struct Token {
    enum class Kind : u8 {
        end,
        name,       // ld, %r1, $L__BB0_1
        directive,  // .entry, .L1::evict_last
        number,
        string,  // With its quotes.
        sign,
    };

    Kind kind = Kind::end;
    std::string_view text;
    u32 line = 1;
};

// A copy remembers its place in the text, so a parser can go back.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    const Token& peek() const { return token_; }
    bool at(Token::Kind kind) const { return token_.kind == kind; }
    bool at(std::string_view text) const { return token_.text == text; }
    u32 previous_line() const { return previous_line_; }
    std::size_t offset_of(const Token& token) const { return static_cast<std::size_t>(token.text.data() - begin_); }

    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);
    // A whole number with no sign, of at most `most`.
    u64 expect_count(u64 most = 0xffff'ffff);
    // Without its quotes and escapes.
    std::string expect_string();

    // These throw InputError, and `refuse` throws Unsupported, naming the line.
    [[noreturn]] void fail(std::string_view message) const;
    [[noreturn]] void fail_expecting(std::string_view what) const;
    [[noreturn]] void refuse(std::string_view message) const;

private:
    void skip_space();
    void scan();
    Token::Kind scan_kind();
    void scan_number();
    void scan_string();

    const char* begin_;
    const char* at_;
    const char* end_;
    Token token_;
    u32 previous_line_ = 1;
};

}  // namespace warpchalk::ptx
