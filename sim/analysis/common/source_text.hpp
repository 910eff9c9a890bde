// The user's source as evidence: what a line says, apart from its comments and strings. Macros are not expanded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/machine/kernel.hpp"

namespace warpchalk {

// The tokens of some consecutive lines.
class SourceWords {
public:
    SourceWords(const Launch& launch, const SourceLine& where) : SourceWords(launch, where, where.line, where.line) {}
    SourceWords(const Launch& launch, const SourceLine& file, u32 first_line, u32 last_line);
    // From the start of the function that has the line, up to and including it.
    static SourceWords leading_to(const Launch& launch, const SourceLine& where);

    // What stands in the first pair of round brackets.
    SourceWords first_condition() const;

    // `phrase` is tokens with a space between each two: "/= 2".
    bool has(std::string_view phrase) const { return line_of(phrase) != 0; }
    // Of its last occurrence; 0 if there is none.
    u32 line_of(std::string_view phrase) const;
    // "i" for `array[i]`; empty unless the subscript is a single name.
    std::string subscript_of(std::string_view array) const;
    bool has_nested_subscript() const;
    // They begin with an `if` whose body ends in `return`, and has no barrier.
    bool begin_with_early_return() const;

private:
    struct Word {
        std::string_view text;
        u32 line = 0;
    };

    // Just past the bracket that closes the one at `open`.
    std::size_t after_brackets(std::size_t open) const;

    std::vector<Word> words_;
};

}  // namespace warpchalk
