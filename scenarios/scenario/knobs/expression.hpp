// The arithmetic of scenario files: C's operators on 64-bit integers and doubles, over names that the caller supplies.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/base/source.hpp"

namespace warpchalk {

struct ExpressionNode {
    enum class Kind : u8 {
        integer,
        number,
        text,         // 'tiled'
        name,         // `word`
        call,         // `word(operands)`
        keyword,      // `word = operands[0]`, as an argument of a call.
        field,        // `operands[0].word`
        subscript,    // `operands[0][operands[1]]`
        unary,        // `word` is the operator.
        binary,       // Likewise.
        conditional,  // `operands[0] ? operands[1] : operands[2]`
    };

    Kind kind = Kind::integer;
    std::string word;
    s64 integer = 0;
    f64 number = 0;
    std::vector<ExpressionNode> operands;
};

// See evaluate.hpp for its value.
struct Expression {
    std::string text;
    SourceLine where;
    std::shared_ptr<const ExpressionNode> root;  // Null where the file gives none.

    bool given() const { return root != nullptr; }
    // Whether any name or call appears in it; without, its value is fixed.
    bool varies() const;
    // Throws SourceError, quoting the expression.
    [[noreturn]] void fail(const std::string& message) const;
};

// Throws SourceError.
Expression parse_expression(std::string text, SourceLine where);

}  // namespace warpchalk
