// The arithmetic of scenario files: C's operators on 64-bit integers and doubles, over names that the caller supplies.
#pragma once

#include <memory>
#include <string>

#include "sim/base/source.hpp"

namespace warpchalk {

struct ExpressionNode;

// See scenarios/evaluate.hpp for its value.
struct Expression {
    std::string text;
    SourceLine where;
    std::shared_ptr<const ExpressionNode> root;  // Null where the file gives none.

    bool given() const { return root != nullptr; }
};

// Throws SourceError.
Expression parse_expression(std::string text, SourceLine where);

}  // namespace warpchalk
