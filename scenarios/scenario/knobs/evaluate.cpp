#include "scenarios/scenario/knobs/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "sim/base/nearest.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

using NodeKind = ExpressionNode::Kind;
using Arguments = std::span<const Value>;

struct BuiltInFunction {
    ScopeFunction form;
    Value (*apply)(Arguments);
};

Value extreme_value(std::string_view better, Arguments arguments) {
    std::vector<Value> values(arguments.begin(), arguments.end());
    if (arguments.size() == 1) {
        values.clear();
        for (const f64 item : as_list(arguments[0])) values.push_back(simplest_value(item));
        if (values.empty()) throw ValueError("the list is empty");
    }
    Value best = values.front();
    for (const Value& value : values) {
        if (as_integer(apply_binary(better, value, best)) != 0) best = value;
    }
    return best;
}

Value length_of(Arguments arguments) {
    if (const auto* pointer = std::get_if<BufferPointer>(&arguments[0])) return static_cast<s64>(pointer->count);
    return static_cast<s64>(as_list(arguments[0]).size());
}

Value quotient_rounded_up(Arguments arguments) {
    const s64 a = as_integer(arguments[0]);
    const s64 b = as_integer(arguments[1]);
    const bool is_short = as_integer(apply_binary("%", a, b)) != 0 && (a < 0) == (b < 0);
    return as_integer(apply_binary("/", a, b)) + (is_short ? 1 : 0);
}

Value sum_of(Arguments arguments) {
    const std::vector<f64>& list = as_list(arguments[0]);
    return simplest_value(std::accumulate(list.begin(), list.end(), 0.0));
}

constexpr auto built_in_functions = std::to_array<BuiltInFunction>({
    {{"min", 1, 8}, [](Arguments a) { return extreme_value("<", a); }},
    {{"max", 1, 8}, [](Arguments a) { return extreme_value(">", a); }},
    {{"abs", 1, 1}, [](Arguments a) { return as_number(a[0]) < 0 ? apply_unary("-", a[0]) : a[0]; }},
    {{"ceil_div", 2, 2}, quotient_rounded_up},
    {{"floor", 1, 1}, [](Arguments a) { return simplest_value(std::floor(as_number(a[0]))); }},
    {{"ceil", 1, 1}, [](Arguments a) { return simplest_value(std::ceil(as_number(a[0]))); }},
    {{"round", 1, 1}, [](Arguments a) { return simplest_value(std::round(as_number(a[0]))); }},
    {{"float", 1, 1}, [](Arguments a) -> Value { return as_number(a[0]); }},
    {{"sqrt", 1, 1}, [](Arguments a) -> Value { return std::sqrt(as_number(a[0])); }},
    {{"pow", 2, 2}, [](Arguments a) -> Value { return std::pow(as_number(a[0]), as_number(a[1])); }},
    {{"exp", 1, 1}, [](Arguments a) -> Value { return std::exp(as_number(a[0])); }},
    {{"log", 1, 1}, [](Arguments a) -> Value { return std::log(as_number(a[0])); }},
    {{"log2", 1, 1}, [](Arguments a) -> Value { return std::log2(as_number(a[0])); }},
    {{"sin", 1, 1}, [](Arguments a) -> Value { return std::sin(as_number(a[0])); }},
    {{"cos", 1, 1}, [](Arguments a) -> Value { return std::cos(as_number(a[0])); }},
    {{"len", 1, 1}, length_of},
    {{"sum", 1, 1}, sum_of},
    {{"count", 2, 2}, [](Arguments a) -> Value { return s64{std::ranges::count(as_list(a[0]), as_number(a[1]))}; }},
});

Value call_value(const ExpressionNode& node, NameScope& scope) {
    for (const BuiltInFunction& function : built_in_functions) {
        if (function.form.name != node.word) continue;
        std::vector<Value> arguments;
        arguments.reserve(node.operands.size());
        for (const ExpressionNode& operand : node.operands) arguments.push_back(evaluate(operand, scope));
        return function.apply(arguments);
    }
    return scope.look_up(node);
}

bool holds_true(const ExpressionNode& node, NameScope& scope) {
    return as_number(evaluate(node, scope)) != 0;
}

Value binary_value(const ExpressionNode& node, NameScope& scope) {
    const auto& operands = node.operands;
    const std::string_view symbol = node.word;
    if (symbol == "&&") return s64{holds_true(operands[0], scope) && holds_true(operands[1], scope)};
    if (symbol == "||") return s64{holds_true(operands[0], scope) || holds_true(operands[1], scope)};
    // Left first, so that random numbers fall the same way with any compiler.
    const Value left = evaluate(operands[0], scope);
    return apply_binary(symbol, left, evaluate(operands[1], scope));
}

Value subscript_value(const ExpressionNode& node, NameScope& scope) {
    const Value whole = evaluate(node.operands[0], scope);
    const std::vector<f64>& list = as_list(whole);
    const s64 index = as_integer(evaluate(node.operands[1], scope));
    if (index < 0 || index >= std::ssize(list))
        throw ValueError(fmt::format("index {} is outside a list of {}", index, counted(list.size(), "item")));
    return simplest_value(list[index]);
}

void check_name(const std::string& name, const Vocabulary& vocabulary) {
    std::vector<std::string> names = vocabulary.names;
    for (const Knob& knob : vocabulary.knobs) names.push_back(knob.name);
    if (std::ranges::find(names, name) != names.end()) return;
    throw ValueError(fmt::format("unknown name '{}'. {}", name,
                                 names.empty() ? "The scenario has no knobs." : suggestion(name, names)));
}

void check_call(const ExpressionNode& node, const Vocabulary& vocabulary) {
    std::vector<ScopeFunction> functions = vocabulary.functions;
    for (const BuiltInFunction& function : built_in_functions) functions.push_back(function.form);
    std::vector<std::string> names;
    for (const auto& [name, least, most] : functions) {
        names.emplace_back(name);
        if (name != node.word) continue;
        if (node.operands.size() >= least && node.operands.size() <= most) return;
        throw ValueError(fmt::format("{} takes {}{}, not {}", name, least == most ? "" : fmt::format("{} to ", least),
                                     counted(most, "argument"), node.operands.size()));
    }
    throw ValueError(fmt::format("unknown function '{}'. {}", node.word, suggestion(node.word, names)));
}

// `version == 'tilde'` would be false for ever.
void check_choice(const ExpressionNode& name, const ExpressionNode& text, const Vocabulary& vocabulary) {
    if (name.kind != NodeKind::name || text.kind != NodeKind::text) return;
    for (const Knob& knob : vocabulary.knobs) {
        if (knob.name == name.word && std::ranges::find(knob.choices, text.word) == knob.choices.end())
            throw ValueError(
                fmt::format("'{}' is no choice of {}. {}", text.word, knob.name, suggestion(text.word, knob.choices)));
    }
}

}  // namespace

Value evaluate(const ExpressionNode& node, NameScope& scope) {
    switch (node.kind) {
        case NodeKind::integer:
            return node.integer;
        case NodeKind::number:
            return node.number;
        case NodeKind::text:
            return node.word;
        case NodeKind::call:
            return call_value(node, scope);
        case NodeKind::subscript:
            return subscript_value(node, scope);
        case NodeKind::unary:
            return apply_unary(node.word, evaluate(node.operands[0], scope));
        case NodeKind::binary:
            return binary_value(node, scope);
        case NodeKind::conditional:
            return evaluate(node.operands[holds_true(node.operands[0], scope) ? 1 : 2], scope);
        default:
            return scope.look_up(node);
    }
}

void with_value(const Expression& expression, NameScope& scope, const std::function<void(const Value&)>& use) {
    try {
        use(evaluate(*expression.root, scope));
    } catch (const ValueError& error) {
        expression.fail(error.what());
    }
}

Value evaluate(const Expression& expression, NameScope& scope) {
    Value result;
    with_value(expression, scope, [&](const Value& value) { result = value; });
    return result;
}

s64 evaluate_integer(const Expression& expression, NameScope& scope) {
    s64 result = 0;
    with_value(expression, scope, [&](const Value& value) { result = as_integer(value); });
    return result;
}

void check_names(const ExpressionNode& node, const Vocabulary& vocabulary) {
    if (vocabulary.checks && vocabulary.checks(node)) return;
    if (node.kind == NodeKind::name) check_name(node.word, vocabulary);
    if (node.kind == NodeKind::call) check_call(node, vocabulary);
    if (node.kind == NodeKind::keyword) throw ValueError(fmt::format("expected a value, not '{} ='", node.word));
    for (const ExpressionNode& operand : node.operands) check_names(operand, vocabulary);
    if (node.kind == NodeKind::field) throw ValueError(fmt::format("nothing here has a field '{}'", node.word));
    if (node.kind == NodeKind::binary) {
        check_choice(node.operands[0], node.operands[1], vocabulary);
        check_choice(node.operands[1], node.operands[0], vocabulary);
    }
}

void check_names(const Expression& expression, const Vocabulary& vocabulary) {
    try {
        check_names(*expression.root, vocabulary);
    } catch (const ValueError& error) {
        expression.fail(error.what());
    }
}

}  // namespace warpchalk
