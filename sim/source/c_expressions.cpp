#include <algorithm>

#include "sim/base/c_operators.hpp"
#include "sim/source/builtin_types.hpp"
#include "sim/source/c_parser.hpp"

namespace warpchalk::inspect {
namespace {

constexpr u32 max_expression_height = 200;

}  // namespace

Expr* CParser::make(Expr::Kind kind, std::string_view text, u32 first, std::vector<const Expr*> operands) {
    u32 height = 1;
    for (const Expr* operand : operands) height = std::max(height, operand->height + 1);
    if (is_cuda_ && height > max_expression_height) throw NotUnderstood();
    return &syntax_.expressions.emplace_back(Expr{kind, text, first, at_ - 1, height, std::move(operands)});
}

void CParser::note_change(const Expr& target) {
    const Expr& inner = without_brackets(target);
    if (inner.kind == Expr::Kind::name && inner.declaration != nullptr) inner.declaration->may_change = true;
    // An element of a member may lie in the variable itself.
    const bool in_member = inner.kind == Expr::Kind::subscript && inner.operands[0]->kind == Expr::Kind::member;
    if (inner.kind == Expr::Kind::member || in_member) note_change(*inner.operands[0]);
    if (inner.kind == Expr::Kind::conditional)
        for (const Expr* operand : inner.operands) note_change(*operand);
}

const Expr* CParser::parse_expression() {
    const Expr* left = parse_assignment();
    while (is_cuda_ && accept(",")) left = make(Expr::Kind::binary, ",", left->first, {left, parse_assignment()});
    return left;
}

const Expr* CParser::parse_assignment() {
    const Nesting nesting(*this);
    const Expr* left = parse_binary(0);
    if (accept("?")) {
        const Expr* chosen = parse_expression();
        expect(":");
        return make(Expr::Kind::conditional, "?", left->first, {left, chosen, parse_assignment()});
    }
    const std::string_view sign = token().text;
    if (!is_among(sign, " = += -= *= /= %= &= |= ^= <<= >>= ")) return left;
    ++at_;
    note_change(*left);
    return make(Expr::Kind::assignment, sign, left->first, {left, parse_assignment()});
}

const Expr* CParser::parse_binary(int above) {
    const Expr* left = parse_unary();
    for (int level = 0; (level = binary_precedence(token().text)) > above;) {
        const std::string_view sign = syntax_.tokens[at_++].text;
        left = make(Expr::Kind::binary, sign, left->first, {left, parse_binary(level)});
    }
    return left;
}

const Expr* CParser::parse_unary() {
    const Nesting nesting(*this);
    const u32 first = at_;
    const std::string_view sign = token().text;
    if (is_among(sign, is_cuda_ ? " + - ! ~ * & ++ -- " : " + - ! ~ ")) {
        ++at_;
        const Expr* operand = parse_unary();
        if (sign == "&" || sign.size() == 2) note_change(*operand);
        return make(Expr::Kind::prefix, sign, first, {operand});
    }
    if (is_cuda_ && accept("sizeof")) {
        const TypeSpec* type = accept("(") ? parse_type_name() : nullptr;
        if (type == nullptr || !accept(")")) {
            at_ = first + 1;
            return make(Expr::Kind::size_of, sign, first, {parse_unary()});
        }
        Expr* size = make(Expr::Kind::size_of, sign, first);
        size->type = type;
        return size;
    }
    return at("(") ? parse_bracketed_operand() : parse_postfix(parse_primary());
}

const Expr* CParser::parse_bracketed_operand() {
    const u32 first = at_++;
    if (const TypeSpec* type = is_cuda_ ? parse_type_name() : nullptr; type != nullptr && accept(")")) {
        Expr* cast = make(Expr::Kind::cast, {}, first, {parse_unary()});
        cast->type = type;
        return cast;
    }
    at_ = first + 1;
    const Expr* inner = parse_expression();
    expect(")");
    // Only a cast, to a type from a header that was not read, can have an operand straight after it.
    if (is_cuda_ && (token().is_name() || token().kind == TokenKind::number))
        return make(Expr::Kind::opaque, {}, first, {parse_unary()});
    return parse_postfix(make(Expr::Kind::group, {}, first, {inner}));
}

void CParser::parse_list(std::string_view closer, std::vector<const Expr*>& items) {
    while (!accept(closer)) {
        items.push_back(parse_assignment());
        if (!accept(",")) return expect(closer);
    }
}

const Expr* CParser::parse_call(const Expr* callee) {
    std::vector<const Expr*> operands{callee};
    parse_list(")", operands);
    bool found = false;
    bool by_reference = false;
    for (const SourceFunction& function : syntax_.functions) {
        if (callee->kind != Expr::Kind::name || function.name != callee->text.substr(0, callee->text.find('<')))
            continue;
        found = true;
        by_reference = by_reference || function.takes_references;
    }
    // The toolkit's C functions take values. Anything else that was not seen may take references.
    const bool from_c = callee->kind == Expr::Kind::name && callee->declaration == nullptr &&
                        callee->text.find("::") == std::string_view::npos && callee->text != "swap";
    if (by_reference || (!found && !from_c))
        for (const Expr* operand : operands) note_change(*operand);
    return make(Expr::Kind::call, {}, callee->first, std::move(operands));
}

const Expr* CParser::parse_postfix(const Expr* operand) {
    while (true) {
        const std::string_view sign = token().text;
        if (accept("[")) {
            const Expr* index = parse_expression();
            expect("]");
            operand = make(Expr::Kind::subscript, {}, operand->first, {operand, index});
        } else if (accept("(")) {
            operand = parse_call(operand);
        } else if (accept(".") || accept("->")) {
            const std::string_view name = parse_qualified_name(false);
            operand = make(sign == "." ? Expr::Kind::member : Expr::Kind::arrow, name, operand->first, {operand});
        } else if (accept("++") || accept("--")) {
            note_change(*operand);
            operand = make(Expr::Kind::postfix, sign, operand->first, {operand});
        } else {
            return operand;
        }
    }
}

const Expr* CParser::parse_lambda() {
    const u32 first = at_;
    SourceFunction& function =
        syntax_.functions.emplace_back(SourceFunction{.file = token().file, .first_line = token().begin.line});
    skip();
    scopes_.emplace_back();
    while (!done() && !at("(") && !at("{") && !at(";")) skip();
    if (at("(")) parse_parameters(function);
    while (!done() && !at("{") && !at(";")) skip();
    parse_body(function);
    scopes_.pop_back();
    return make(Expr::Kind::opaque, {}, first);
}

const Expr* CParser::parse_primary() {
    const u32 first = at_;
    const CodeToken& word = token();
    if (!is_cuda_ && word.kind != TokenKind::number && word.kind != TokenKind::string)
        return make(Expr::Kind::name, parse_qualified_name(false), first);
    if (at("[")) return parse_lambda();
    if (word.kind == TokenKind::number || word.kind == TokenKind::string ||
        is_among(word.text, " true false nullptr ")) {
        for (++at_; is_cuda_ && token().kind == TokenKind::string;) ++at_;
        return make(Expr::Kind::literal, word.text, first);
    }
    if (accept("this")) return make(Expr::Kind::name, word.text, first);
    const TypeSpec* type = nullptr;
    if (word.kind == TokenKind::keyword && word.text.ends_with("_cast")) {
        ++at_;
        expect("<");
        type = parse_type_name();
        at_ = first + 1;
        if (!skip_template_arguments() || !at("(")) throw NotUnderstood();
    } else if (!at("{")) {
        const std::string_view name = parse_qualified_name(false);
        Declaration* declaration = find(name);
        const bool is_type = declaration != nullptr ? declaration->is_type() : find_builtin(name) != nullptr;
        if (!at("{") && !(is_type && at("("))) {
            Expr* named = make(Expr::Kind::name, name, first);
            named->declaration = declaration;
            return named;
        }
        type = &syntax_.types.emplace_back(TypeSpec{.name = std::string(name), .named = declaration});
    }
    std::vector<const Expr*> operands;
    parse_list(syntax_.tokens[at_++].text == "(" ? ")" : "}", operands);
    const bool converts = type != nullptr && operands.size() == 1;
    Expr* made = make(converts ? Expr::Kind::cast : Expr::Kind::opaque, {}, first, std::move(operands));
    made->type = type;
    return made;
}

}  // namespace warpchalk::inspect
