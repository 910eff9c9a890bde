// A piece of source with one thread's values put in. What cannot be worked out stays as it is written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::inspect {

// Lines and columns count from 1, columns in bytes; `end_column` is just past the last character.
struct SourceRange {
    std::string file;  // A SourceFile's `name`.
    u32 line = 0;
    u32 column = 0;
    u32 end_line = 0;
    u32 end_column = 0;

    bool operator==(const SourceRange&) const = default;
};

enum class ClauseKind : u8 { statement, condition, loop_start, loop_condition, loop_step };

// A name with its value, or the text between names (spaces included), for which both strings are the same.
struct Piece {
    std::string source;  // "blockIdx.x", " * "
    std::string value;   // "2", " * "
    bool substituted = false;
};

struct Explanation {
    enum class Kind : u8 {
        definition,  // i = blockIdx.x * blockDim.x + threadIdx.x = 2 * 8 + 1 = 17
        condition,   // i < n is 17 < 18: true
        subscript,   // in[i * stride + offset] = in[9 * 2 + 0] = in[18]
    };

    Kind kind = Kind::definition;
    SourceRange range;
    std::string target;           // The variable that a definition sets.
    std::string written;          // The expression as the source has it; it differs from the pieces if it uses macros.
    std::vector<Piece> pieces;    // A definition's value (`i += 4` is given as `i + 4`), or the whole expression.
    std::string result;           // "17", "true", "in[18]"; empty if unknown.
    std::optional<bool> outcome;  // Of a condition.
    std::optional<Address> address;  // Of a subscript.
    std::vector<std::string> uses;   // The variables that it reads.
    u64 position = 0;                // Of the step at which the thread began on it.

    std::string source_text() const;  // The pieces' sources: "i < n".
    std::string value_text() const;   // The pieces' values: "17 < 18".
    // On one line, as beside the kinds above, leaving out any stage that repeats the one before.
    std::string text() const;
};

}  // namespace warpchalk::inspect
