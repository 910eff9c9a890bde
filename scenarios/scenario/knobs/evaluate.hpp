// The value of an expression, and the check that it could have one.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario/knobs/expression.hpp"
#include "scenarios/scenario/knobs/value.hpp"

namespace warpchalk {

// Gives meaning to what the language itself does not know. It throws ValueError.
class NameScope {
public:
    virtual ~NameScope() = default;
    // For a name, a field, or a call of a function that is not built in.
    virtual Value look_up(const ExpressionNode& node) = 0;
};

// Throws ValueError.
Value evaluate(const ExpressionNode& node, NameScope& scope);

// These throw SourceError, as does a ValueError out of `use`.
void with_value(const Expression& expression, NameScope& scope, const std::function<void(const Value&)>& use);
Value evaluate(const Expression& expression, NameScope& scope);
s64 evaluate_integer(const Expression& expression, NameScope& scope);

struct ScopeFunction {
    std::string_view name;
    std::size_t least_arguments = 0;
    std::size_t most_arguments = 0;
};

// What a NameScope will know.
struct Vocabulary {
    std::span<const Knob> knobs;
    std::vector<std::string> names;  // Besides the knobs'.
    std::vector<ScopeFunction> functions;
    // Takes over the check of a node if it returns true. It throws ValueError.
    std::function<bool(const ExpressionNode&)> checks;
};

// Finds wrong names and argument counts, also in branches that today's knobs do not take.
void check_names(const ExpressionNode& node, const Vocabulary& vocabulary);    // Throws ValueError.
void check_names(const Expression& expression, const Vocabulary& vocabulary);  // Throws SourceError.

}  // namespace warpchalk
