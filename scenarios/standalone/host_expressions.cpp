// A scenario's expressions in C++. They keep their knobs' names, so that the program can be changed as the scenario
// can.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "scenarios/standalone/host_writer.hpp"
#include "sim/base/c_operators.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::standalone {
namespace {

using SyntaxKind = ExpressionNode::Kind;

constexpr int conditional_precedence = 0;
constexpr int unary_precedence = 11;

bool is_random(const ExpressionNode& node) {
    return mentions(node, "random") || mentions(node, "permutation");
}

bool depends_on_element(const ExpressionNode& node) {
    return is_random(node) ||
           std::ranges::any_of(std::array{"i", "row", "col", "layer"}, [&](auto word) { return mentions(node, word); });
}

bool is_list_function(const ExpressionNode& node) {
    const std::string& name = node.word;
    return node.kind == SyntaxKind::call && (name == "len" || name == "sum" || name == "count" ||
                                             ((name == "min" || name == "max") && node.operands.size() == 1));
}

Code function_code(std::string_view name, const std::vector<Code>& arguments, bool whole) {
    std::vector<std::string> texts;
    texts.reserve(arguments.size());
    for (const Code& argument : arguments) texts.push_back(argument.text);
    return {.text = fmt::format("{}({})", name, joined(texts)), .whole = whole};
}

}  // namespace

bool mentions(const ExpressionNode& node, std::string_view word) {
    if ((node.kind == SyntaxKind::name || node.kind == SyntaxKind::call) && node.word == word) return true;
    return std::ranges::any_of(node.operands, [&](const ExpressionNode& operand) { return mentions(operand, word); });
}

bool mentions(const Initialiser& value, std::string_view word) {
    if (value.expression.given()) return mentions(*value.expression.root, word);
    return std::ranges::any_of(value.items, [&](const Initialiser& item) { return mentions(item, word); });
}

std::string double_literal(f64 number) {
    if (std::isnan(number)) return "NAN";
    if (std::isinf(number)) return number < 0 ? "-INFINITY" : "INFINITY";
    const std::string text = fmt::format("{}", number);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string operand_text(const Code& code, int precedence) {
    return code.precedence < precedence ? "(" + code.text + ")" : code.text;
}

Code binary_code(const Code& left, std::string_view symbol, const Code& right) {
    const int precedence = binary_precedence(symbol);
    const bool is_arithmetic = symbol == "+" || symbol == "-" || symbol == "*" || symbol == "/";
    const bool needs_integers = symbol == "%" || symbol == "<<" || symbol == ">>" || symbol == "&" || symbol == "|" ||
                                symbol == "^" || !left.buffer.empty();
    const auto side = [&](const Code& operand, int least) {
        return needs_integers && !operand.whole ? fmt::format("static_cast<long>({})", operand.text)
                                                : operand_text(operand, least);
    };
    // A shift has the type of its left side, where a scenario has 64 bits.
    const std::string first = symbol != "<<"              ? side(left, precedence)
                              : number_in<u64>(left.text) ? left.text + "L"
                                                          : fmt::format("static_cast<long>({})", left.text);
    return {fmt::format("{} {} {}", first, symbol, side(right, precedence + 1)), precedence,
            !is_arithmetic || needs_integers || (left.whole && right.whole), left.buffer};
}

// Empty also in a branch that these knobs do not take, and could not.
std::optional<Value> HostWriter::fixed_value(const ExpressionNode& node) {
    if (depends_on_element(node)) return std::nullopt;
    try {
        return evaluate(node, scope);
    } catch (const ValueError&) {
        return std::nullopt;
    }
}

Code HostWriter::literal(const Value& value) const {
    const auto* number = std::get_if<f64>(&value);
    std::string text = number != nullptr ? double_literal(*number) : expression_value_text(value);
    const int precedence = text.starts_with('-') ? unary_precedence : Code::primary;
    return {std::move(text), precedence, number == nullptr};
}

Code HostWriter::name_code(const std::string& word, const FillNames& fill) {
    if (const auto index = fill.indices.find(word); index != fill.indices.end()) return index->second;
    if (buffers_.contains(word)) return {.text = device_pointer(word), .buffer = word};
    const Knob& knob = knob_named(scenario.knobs, word);
    const Value value = value_of(scope.knobs().at(word));
    // One definition then serves the kernel and the host.
    if (std::holds_alternative<s64>(value) &&
        std::ranges::count(defines_, knob.macro + "=" + expression_value_text(value)) != 0)
        return {knob.macro};
    used_knobs_.insert(word);
    return {.text = knob_names_.at(word), .whole = knob.kind() != KnobKind::number};
}

Code HostWriter::call_code(const ExpressionNode& node, const std::vector<Code>& arguments, const FillNames& fill) {
    const std::string& name = node.word;
    const bool whole = std::ranges::all_of(arguments, &Code::whole);
    if (name == "permutation")
        return {fmt::format("{}.shuffled({}, {})", fill.generator, fill.indices.at("i").text, fill.count)};
    if (name == "random") {
        const bool counts = whole && !arguments.empty();
        return function_code(fill.generator + (counts ? ".whole" : ".real"), arguments, counts);
    }
    if (name == "float") return function_code("double", arguments, false);
    if (name == "floor" || name == "ceil" || name == "round")
        return function_code("static_cast<long>", {function_code("std::" + name, arguments, false)}, true);
    if (name == "count")
        return {fmt::format("std::count(std::begin({0}), std::end({0}), {1})", arguments[0].text, arguments[1].text)};
    if (name == "min" || name == "max") {
        Code best = arguments.front();
        for (const Code& other : std::span(arguments).subspan(1))
            best = function_code(fmt::format("std::{}<{}>", name, whole ? "long" : "double"), {best, other}, whole);
        return best;
    }
    if (name != "ceil_div") return function_code("std::" + name, arguments, name == "abs" && whole);

    const auto is_at_least = [&](std::size_t operand, f64 least) {
        const std::optional<Value> value = fixed_value(node.operands[operand]);
        return value && as_number(*value) >= least;
    };
    if (whole && is_at_least(0, 0) && is_at_least(1, 1))
        return binary_code(binary_code(binary_code(arguments[0], "+", arguments[1]), "-", {"1"}), "/", arguments[1]);
    const Code quotient = binary_code(function_code("double", {arguments[0]}, false), "/", arguments[1]);
    return function_code("static_cast<long>", {function_code("std::ceil", {quotient}, false)}, true);
}

Code HostWriter::operator_code(const ExpressionNode& node, const std::vector<Code>& operands, const FillNames& fill) {
    switch (node.kind) {
        case SyntaxKind::call:
            return call_code(node, operands, fill);
        case SyntaxKind::subscript:
            return {fmt::format("{}[{}]", operands[0].text,
                                operands[1].whole ? operands[1].text : "long(" + operands[1].text + ")")};
        case SyntaxKind::unary:
            return {node.word + operand_text(operands[0], Code::primary), unary_precedence,
                    operands[0].whole || node.word == "!"};
        case SyntaxKind::binary:
            return binary_code(operands[0], node.word, operands[1]);
        default:
            return {fmt::format("{} ? {} : {}", operand_text(operands[0], conditional_precedence + 1), operands[1].text,
                                operands[2].text),
                    conditional_precedence, operands[1].whole && operands[2].whole,
                    operands[operands[1].buffer.empty() ? 2 : 1].buffer};
    }
}

Code HostWriter::code(const ExpressionNode& node, const FillNames& fill) {
    if (node.kind == SyntaxKind::name) return name_code(node.word, fill);
    if (const std::optional<Value> value = fixed_value(node)) {
        const auto is_choice = [&](const ExpressionNode& operand) {
            const std::optional<Value> part = fixed_value(operand);
            return part && std::holds_alternative<std::string>(*part);
        };
        const auto* integer = std::get_if<s64>(&*value);
        const bool overflows_int = integer != nullptr && std::abs(*integer) > std::numeric_limits<s32>::max();
        if (node.operands.empty() || overflows_int || is_list_function(node) ||
            (node.kind == SyntaxKind::binary && is_choice(node.operands[0])))
            return literal(*value);
    }
    if (node.kind == SyntaxKind::conditional) {
        if (const std::optional<Value> condition = fixed_value(node.operands[0]))
            return code(node.operands[as_number(*condition) != 0 ? 1 : 2], fill);
    }
    std::vector<Code> operands;
    operands.reserve(node.operands.size());
    for (const ExpressionNode& operand : node.operands) operands.push_back(code(operand, fill));
    const bool is_sequenced = node.kind == SyntaxKind::conditional || node.word == "&&" || node.word == "||";
    if (is_sequenced || std::ranges::count_if(node.operands, is_random) < 2) return operator_code(node, operands, fill);

    // C++ leaves the order of operands open, and the random numbers must fall as they do in the scenario.
    std::string statements;
    for (Code& operand : operands) {
        const std::string name = fresh_name("drawn");
        statements += fmt::format("const auto {} = {}; ", name, operand.text);
        operand = {.text = name, .whole = operand.whole};
    }
    const Code result = operator_code(node, operands, fill);
    return {.text = fmt::format("[&] {{ {}return {}; }}()", statements, result.text), .whole = result.whole};
}

}  // namespace warpchalk::standalone
