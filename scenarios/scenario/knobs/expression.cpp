#include "scenarios/scenario/knobs/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/base/diagnostic.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/text.hpp"
#include "sim/source/c_syntax.hpp"

namespace warpchalk {
namespace {

// It also bounds the depth of every walk over the tree.
constexpr std::size_t max_expression_length = 500;

// Takes the tree of sim/source's parser, and works out its literals once.
class ExpressionReader {
public:
    explicit ExpressionReader(const Expression& expression) : expression_(expression), flat_(expression.text) {
        // Within quotes, neither of these is special here.
        std::ranges::replace(flat_, '\n', ' ');
        std::ranges::replace(flat_, '\\', '@');
        for (const inspect::Token& token : inspect::c_tokens(flat_)) {
            // `n // 2` must not pass for `n`, and `--n` changes nothing.
            const bool is_pair =
                token.kind == inspect::TokenKind::comment || inspect::is_among(token.text, " ++ -- -> ");
            if (is_pair) syntax_.tokens.push_back({.text = token.text.substr(0, 1)});
            syntax_.tokens.push_back({token.kind, is_pair ? token.text.substr(1, 1) : token.text});
        }
    }

    ExpressionNode whole() {
        try {
            return node_of(parse_lone_expression(syntax_, inspect::Dialect::arithmetic));
        } catch (const NotUnderstood& error) {
            const std::string what =
                error.expected.size() == 1 ? fmt::format("'{}'", error.expected) : std::string(error.expected);
            expression_.fail(error.token == syntax_.tokens.size()
                                 ? fmt::format("expected {} at the end", what)
                                 : fmt::format("expected {} before '{}'", what, text_from(error.token)));
        }
    }

private:
    using Expr = inspect::Expr;
    using Kind = ExpressionNode::Kind;
    using NotUnderstood = inspect::NotUnderstood;

    std::string text_from(u32 token) const {
        return expression_.text.substr(static_cast<std::size_t>(syntax_.tokens[token].text.data() - flat_.data()));
    }

    ExpressionNode node_of(const Expr& expr, bool is_argument = false) const {
        const auto joined = [&](Kind kind, std::string_view word, std::size_t first_operand = 0) {
            ExpressionNode node{.kind = kind, .word = std::string(word)};
            for (const Expr* operand : std::span(expr.operands).subspan(first_operand))
                node.operands.push_back(node_of(*operand, kind == Kind::call));
            return node;
        };
        if (expr.kind == Expr::Kind::literal) return expr.text.front() == '\'' ? choice(expr) : number(expr);
        if (expr.kind == Expr::Kind::name) return name(expr);
        const Expr& first = *expr.operands[0];
        const bool is_named = first.kind == Expr::Kind::name;
        if (expr.kind == Expr::Kind::group) return node_of(first);
        if (expr.kind == Expr::Kind::prefix) return joined(Kind::unary, expr.text);
        if (expr.kind == Expr::Kind::binary) return joined(Kind::binary, expr.text);
        if (expr.kind == Expr::Kind::conditional) return joined(Kind::conditional, expr.text);
        if (expr.kind == Expr::Kind::subscript) return joined(Kind::subscript, "[]");
        if (expr.kind == Expr::Kind::member) return joined(Kind::field, expr.text);
        if (expr.kind == Expr::Kind::call && is_named) return joined(Kind::call, first.text, 1);
        if (expr.text == "=" && is_named && is_argument) return joined(Kind::keyword, first.text, 1);
        throw NotUnderstood(first.last + 1, NotUnderstood::an_operator);
    }

    static ExpressionNode name(const Expr& expr) {
        if (!inspect::is_identifier(expr.text)) throw NotUnderstood(expr.first, NotUnderstood::an_operand);
        if (expr.text == "true" || expr.text == "false") return {.integer = expr.text == "true"};
        if (expr.text == "inf" || expr.text == "nan")
            return {.kind = Kind::number, .number = *number_in<f64>(expr.text)};
        return {.kind = Kind::name, .word = std::string(expr.text)};
    }

    ExpressionNode choice(const Expr& expr) const {
        if (!expr.text.substr(1).ends_with('\'')) throw NotUnderstood(expr.last + 1, "'");
        return {.kind = Kind::text, .word = text_from(expr.first).substr(1, expr.text.size() - 2)};
    }

    // Unlike C's, it has 64 bits whatever its size, and `010` is ten.
    static ExpressionNode number(const Expr& expr) {
        std::string_view digits = expr.text;
        const bool hexadecimal = digits.starts_with("0x");
        if (!hexadecimal && digits.find_first_of(".eE") != std::string_view::npos) {
            if (digits.ends_with('f')) digits.remove_suffix(1);
            if (const std::optional<f64> real = number_in<f64>(digits)) return {.kind = Kind::number, .number = *real};
        }
        ExpressionNode node;
        const auto [rest, error] = read_number(digits.substr(hexadecimal ? 2 : 0), node.integer, hexadecimal ? 16 : 10);
        if (error == std::errc{} && rest.empty()) return node;
        throw NotUnderstood(expr.first, error == std::errc::result_out_of_range ? "a number that fits in 64 bits"
                                                                                : NotUnderstood::an_operand);
    }

    const Expression& expression_;
    std::string flat_;
    inspect::Syntax syntax_;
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
    expression.root = std::make_shared<const ExpressionNode>(ExpressionReader(expression).whole());
    return expression;
}

}  // namespace warpchalk
