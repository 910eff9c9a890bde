#include "scenarios/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "cuda/compile/diagnostic.hpp"
#include "sim/base/pasted_characters.hpp"

namespace warpchalk {
namespace {

// It also bounds the depth of every walk over the tree.
constexpr std::size_t max_expression_length = 500;

bool is_decimal_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_name_letter(char letter) {
    return letter == '_' || is_decimal_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

struct BinaryOperator {
    std::string_view symbol;
    int precedence;
};

// Longer symbols come first.
constexpr std::array<BinaryOperator, 18> binary_operators{{
    {"||", 1},
    {"&&", 2},
    {"==", 6},
    {"!=", 6},
    {"<=", 7},
    {">=", 7},
    {"<<", 8},
    {">>", 8},
    {"|", 3},
    {"^", 4},
    {"&", 5},
    {"<", 7},
    {">", 7},
    {"+", 9},
    {"-", 9},
    {"*", 10},
    {"/", 10},
    {"%", 10},
}};

class ExpressionParser {
public:
    using Node = ExpressionNode;
    using Kind = Node::Kind;

    explicit ExpressionParser(const Expression& expression) : expression_(expression), rest_(expression.text) {}

    Node whole() {
        Node node = conditional();
        if (!rest().empty()) expected("an operator");
        return node;
    }

private:
    static Node joined(Kind kind, std::string_view word, Node first) {
        Node node{.kind = kind, .word = std::string(word)};
        node.operands.push_back(std::move(first));
        return node;
    }

    std::string_view rest() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
        return rest_;
    }

    bool accept(std::string_view symbol) {
        if (!rest().starts_with(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
    }

    [[noreturn]] void expected(std::string_view what) {
        expression_.fail(rest().empty() ? fmt::format("expected {} at the end", what)
                                        : fmt::format("expected {} before '{}'", what, rest_));
    }

    std::string name() {
        const std::string_view text = rest();
        const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_name_letter));
        if (!is_identifier(word)) expected("a name, a number or '('");
        rest_.remove_prefix(word.size());
        return std::string(word);
    }

    Node conditional() {
        Node node = binary(1);
        if (!accept("?")) return node;
        node = joined(Kind::conditional, "?", std::move(node));
        node.operands.push_back(conditional());
        expect(":");
        node.operands.push_back(conditional());
        return node;
    }

    Node binary(int least_precedence) {
        Node node = unary();
        while (true) {
            const auto next = std::ranges::find_if(binary_operators, [&](const BinaryOperator& candidate) {
                return rest().starts_with(candidate.symbol);
            });
            if (next == binary_operators.end() || next->precedence < least_precedence) return node;
            accept(next->symbol);
            node = joined(Kind::binary, next->symbol, std::move(node));
            node.operands.push_back(binary(next->precedence + 1));
        }
    }

    Node unary() {
        for (const std::string_view symbol : {"-", "+", "!", "~"}) {
            if (accept(symbol)) return joined(Kind::unary, symbol, unary());
        }
        Node node = primary();
        while (true) {
            if (accept("[")) {
                node = joined(Kind::subscript, "[]", std::move(node));
                node.operands.push_back(conditional());
                expect("]");
            } else if (accept(".")) {
                node = joined(Kind::field, name(), std::move(node));
            } else {
                return node;
            }
        }
    }

    Node primary() {
        if (accept("(")) {
            Node node = conditional();
            expect(")");
            return node;
        }
        if (accept("'")) return quoted();
        if (!rest().empty() && (is_decimal_digit(rest_.front()) || rest_.front() == '.')) return literal();
        Node node{.kind = Kind::name, .word = name()};
        if (accept("(")) return call(std::move(node));
        if (node.word == "true" || node.word == "false") return {.integer = node.word == "true"};
        if (node.word == "inf") return {.kind = Kind::number, .number = std::numeric_limits<f64>::infinity()};
        if (node.word == "nan") return {.kind = Kind::number, .number = std::numeric_limits<f64>::quiet_NaN()};
        return node;
    }

    Node quoted() {
        Node node{.kind = Kind::text, .word = std::string(rest_.substr(0, rest_.find('\'')))};
        rest_.remove_prefix(node.word.size());
        expect("'");
        return node;
    }

    Node literal() {
        const bool hexadecimal = accept("0x");
        const char* const first = rest_.data();
        const char* const last = first + rest_.size();
        Node node;
        auto read = std::from_chars(first, last, node.integer, hexadecimal ? 16 : 10);
        const auto as_number = hexadecimal ? read : std::from_chars(first, last, node.number);
        if (as_number.ptr != read.ptr) {
            node.kind = Kind::number;
            read = as_number;
        }
        if (read.ec != std::errc{}) expected("a number that fits in 64 bits");
        rest_.remove_prefix(read.ptr - first);
        if (node.kind == Kind::number && rest_.starts_with('f')) rest_.remove_prefix(1);
        return node;
    }

    Node call(Node node) {
        node.kind = Kind::call;
        if (accept(")")) return node;
        do {
            Node argument = conditional();
            if (argument.kind == Kind::name && accept("="))
                argument = joined(Kind::keyword, argument.word, conditional());
            node.operands.push_back(std::move(argument));
        } while (accept(","));
        expect(")");
        return node;
    }

    const Expression& expression_;
    std::string_view rest_;
};

bool node_varies(const ExpressionNode& node) {
    return node.kind == ExpressionNode::Kind::name || node.kind == ExpressionNode::Kind::call ||
           std::ranges::any_of(node.operands, node_varies);
}

}  // namespace

bool Expression::varies() const {
    return given() && node_varies(*root);
}

void Expression::fail(const std::string& message) const {
    const std::string hint = pasted_character_hint(text);
    throw SourceError(where, fmt::format("in \"{}\": {}{}", text, message, hint.empty() ? "" : ". " + hint));
}

Expression parse_expression(std::string text, SourceLine where) {
    if (text.size() > max_expression_length)
        throw SourceError(where, fmt::format("an expression may have at most {} characters", max_expression_length));
    Expression expression{.text = std::move(text), .where = std::move(where)};
    expression.root = std::make_shared<const ExpressionNode>(ExpressionParser(expression).whole());
    return expression;
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_decimal_digit(text.front()) && std::ranges::all_of(text, is_name_letter);
}

}  // namespace warpchalk
