// What an expression of a scenario comes to, and C's operators on that.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "scenarios/scenario/knobs/knob.hpp"

namespace warpchalk {

// `x + 4`
struct BufferPointer {
    std::string buffer;
    s64 offset = 0;  // In elements.
    u64 count = 0;   // Of the whole buffer.
};

using NumberList = std::shared_ptr<const std::vector<f64>>;
// Truth is 1 or 0, as in C.
using Value = std::variant<s64, f64, std::string, NumberList, BufferPointer>;

// Whoever knows the expression gives this its place.
class ValueError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A choice that is a whole number, such as a tile's width, counts as that number.
Value value_of(const KnobValue& knob);
// An integer, where the number is whole.
Value simplest_value(f64 number);
// "18", "0.5", "x + 4", as a launch line has them.
std::string expression_value_text(const Value& value);

// Each throws ValueError, saying what was expected.
s64 as_integer(const Value& value);
f64 as_number(const Value& value);
const std::vector<f64>& as_list(const Value& value);
Value apply_unary(std::string_view symbol, const Value& operand);
Value apply_binary(std::string_view symbol, const Value& left, const Value& right);

}  // namespace warpchalk
