#include "sim/explain/substitution.hpp"

#include <algorithm>

namespace warpchalk::inspect {
namespace {

// Lays out an expression's tokens with values in the place of names.
class PieceWriter {
public:
    // With `trusted` false, everything stays as it is written.
    PieceWriter(const ProgramSource& source, const ClauseEvaluation& evaluation, bool trusted)
        : tokens_(source.syntax().tokens), evaluation_(evaluation), trusted_(trusted) {}

    std::vector<Piece> take() { return std::move(pieces_); }

    void add_text(std::string_view text) {
        if (pieces_.empty() || pieces_.back().substituted) pieces_.emplace_back();
        pieces_.back().source += text;
        pieces_.back().value += text;
    }

    // `alone`: nothing around it needs its brackets. `open`: it is the subject, and is not replaced as a whole.
    void add(const Expr& expression, bool alone, bool open = false) {
        const bool own_macro = is_whole_macro(expression);
        const std::string value = trusted_ && !open && (own_macro || is_atom(expression)) ? value_of(expression) : "";
        if (!value.empty()) {
            const bool after_sign = !pieces_.empty() && ends_in_sign(pieces_.back().value);
            return pieces_.push_back({own_macro ? std::string(tokens_[expression.first].macro) : spelling(expression),
                                      after_sign && value[0] == '-' ? "(" + value + ")" : value, true});
        }
        // A macro's protective brackets only get in the reader's way.
        if (expression.kind == Expr::Kind::group && tokens_[expression.first].from_macro &&
            (alone || binds_tightly(*expression.operands[0])))
            return add(*expression.operands[0], alone, open);
        u32 next = expression.first;
        for (const Expr* operand : expression.operands) {
            add_tokens(next, operand->first, expression.first);
            if (operand->first != expression.first && tokens_[operand->first].spaced) add_text(" ");
            const bool leading = operand == expression.operands[0];
            const bool enclosed =
                expression.kind == Expr::Kind::group ||
                (!leading && (expression.kind == Expr::Kind::subscript || expression.kind == Expr::Kind::call));
            const bool is_place =
                is_assignment(expression) || (expression.kind == Expr::Kind::prefix && expression.text == "&");
            add(*operand, enclosed, leading && is_place);
            next = operand->last + 1;
        }
        add_tokens(next, expression.last + 1, expression.first);
    }

    // With the value of each subscript: "p[3].vx". Empty if one is unknown.
    std::string element(const Expr& expression) const {
        const Expr* inner = inner_link(expression);
        if (inner == nullptr) return expression.kind == Expr::Kind::name ? spelling(expression) : "";
        std::string base = element(*inner);
        if (base.empty() || expression.kind == Expr::Kind::cast || expression.kind == Expr::Kind::prefix) return {};
        if (expression.kind == Expr::Kind::group) return base;
        if (expression.kind != Expr::Kind::subscript)
            return base + (expression.kind == Expr::Kind::arrow ? "->" : ".") + std::string(expression.text);
        const Evaluated* index = evaluation_.evaluated(*expression.operands[1]);
        const std::string number =
            index != nullptr ? number_text(converted(index->value, common_type(index->value, index->value))) : "";
        return number.empty() ? "" : base + "[" + number + "]";
    }

    static bool binds_tightly(const Expr& expression) {
        using Kind = Expr::Kind;
        const Kind kind = expression.kind;
        return kind == Kind::literal || kind == Kind::name || kind == Kind::group || kind == Kind::subscript ||
               kind == Kind::member || kind == Kind::arrow || kind == Kind::call;
    }

private:
    static bool is_atom(const Expr& expression) {
        using Kind = Expr::Kind;
        const Kind kind = expression.kind;
        if (kind == Kind::prefix) return expression.text == "*" || is_assignment(expression);
        return kind == Kind::name || kind == Kind::subscript || kind == Kind::member || kind == Kind::arrow ||
               kind == Kind::size_of || kind == Kind::postfix;
    }

    static bool ends_in_sign(std::string_view text) {
        const std::size_t last = text.find_last_not_of(' ');
        return last != std::string_view::npos && std::string_view("+-*/%").find(text[last]) != std::string_view::npos;
    }

    bool is_whole_macro(const Expr& expression) const {
        const u32 expansion = tokens_[expression.first].expansion;
        const auto within = [&](u32 token) { return token < tokens_.size() && tokens_[token].expansion == expansion; };
        return expansion != 0 && within(expression.last) && !within(expression.first - 1) &&
               !within(expression.last + 1);
    }

    std::string value_of(const Expr& expression) const {
        const Evaluated* part = evaluation_.evaluated(expression);
        return part != nullptr && part->certain ? number_text(part->value) : "";
    }

    std::string spelling(const Expr& expression) const {
        PieceWriter plain(*this);
        plain.pieces_.clear();
        plain.trusted_ = false;
        plain.add(expression, true);
        return plain.pieces_.empty() ? "" : plain.pieces_[0].source;
    }

    void add_tokens(u32 begin, u32 end, u32 first) {
        for (u32 token = begin; token < end; ++token) {
            if (token != first && tokens_[token].spaced) add_text(" ");
            add_text(tokens_[token].text);
        }
    }

    const std::vector<CodeToken>& tokens_;
    const ClauseEvaluation& evaluation_;
    bool trusted_;
    std::vector<Piece> pieces_;
};

Explained begin_explanation(const ProgramSource& source, const ClauseEvaluation& evaluation, Explanation::Kind kind,
                            const Expr& whole, const Expr& read) {
    Explained explained{.explanation = {.kind = kind,
                                        .range = source.range_of(whole.first, whole.last),
                                        .position = evaluation.position()}};
    explained.explanation.written = source.text_of(source.range_of(read.first, read.last));
    for (const Expr* node : nodes_of(read)) {
        const Declaration* variable = node->kind == Expr::Kind::name ? node->declaration : nullptr;
        if (variable == nullptr || variable->kind > Declaration::Kind::local ||
            std::ranges::count(explained.uses, variable) != 0)
            continue;
        explained.uses.push_back(variable);
        explained.explanation.uses.emplace_back(variable->name);
    }
    return explained;
}

Explained explained_access(const ProgramSource& source, const ClauseEvaluation& evaluation, const AccessSite& site) {
    const Expr& expression = *site.expression;
    Explained explained = begin_explanation(source, evaluation, Explanation::Kind::subscript, expression, expression);
    PieceWriter writer(source, evaluation, !site.mismatched);
    writer.add(expression, true, true);
    Explanation& explanation = explained.explanation;
    if (!site.mismatched) explanation.result = writer.element(expression);
    if (explanation.result.empty()) explanation.result = site.element;
    const Evaluated* part = evaluation.evaluated(expression);
    explanation.address =
        part != nullptr && part->value.address && !site.mismatched ? part->value.address : site.actual_address;
    explanation.pieces = writer.take();
    return explained;
}

Explained explained_definition(const ProgramSource& source, const ClauseEvaluation& evaluation, const Evaluated& part) {
    const Expr& assignment = *part.expression;
    const bool plain = assignment.text == "=";
    Explained explained = begin_explanation(source, evaluation, Explanation::Kind::definition, assignment,
                                            plain ? *assignment.operands[1] : assignment);
    explained.defines = assigned_variable(assignment);
    Explanation& explanation = explained.explanation;
    explanation.target = explained.defines->name;
    // The variable itself is the judge. Floats may differ in the last place, since the compiler fuses operations.
    const ClauseEvaluation::Result* result = evaluation.result_of(assignment);
    const bool mismatched = result != nullptr && result->value.bits && part.stored.bits &&
                            result->value.bits != part.stored.bits && !result->value.is(TypeKind::floating);
    if (result != nullptr) explanation.result = result->text.empty() ? number_text(result->value) : result->text;
    if (explanation.result.empty()) explanation.result = number_text(part.stored);
    PieceWriter writer(source, evaluation, !mismatched);
    if (!plain) {
        writer.add(*assignment.operands[0], false);
        writer.add_text(" " + std::string(assignment.text.substr(0, assignment.text.size() - 1)) + " ");
    }
    if (assignment.operands.size() == 1) {
        writer.add_text("1");
    } else {
        const Expr& right = *assignment.operands[1];
        const bool tighter =
            right.kind == Expr::Kind::binary && is_among(right.text, " * / % ") && is_among(assignment.text, " += -= ");
        const bool bare =
            plain || tighter || (right.kind != Expr::Kind::binary && right.kind != Expr::Kind::conditional);
        if (!bare) writer.add_text("(");
        writer.add(right, plain || !bare);
        if (!bare) writer.add_text(")");
    }
    explanation.pieces = writer.take();
    if (!plain) explanation.written = explanation.source_text();
    return explained;
}

Explained explained_condition(const ProgramSource& source, const ClauseEvaluation& evaluation, const Expr& condition) {
    Explained explained = begin_explanation(source, evaluation, Explanation::Kind::condition, condition, condition);
    const Evaluated* part = evaluation.evaluated(condition);
    const std::optional<bool> predicted = part != nullptr ? truth_of(part->value) : std::nullopt;
    Explanation& explanation = explained.explanation;
    explanation.outcome = evaluation.outcome() ? evaluation.outcome() : predicted;
    if (explanation.outcome) explanation.result = *explanation.outcome ? "true" : "false";
    PieceWriter writer(source, evaluation, !predicted || predicted == explanation.outcome);
    writer.add(condition, true);
    explanation.pieces = writer.take();
    return explained;
}

bool has_subscript(const Expr& expression) {
    const Expr* inner = inner_link(expression);
    if (inner == nullptr) return false;
    const bool computed = expression.kind == Expr::Kind::prefix && without_brackets(*inner).kind != Expr::Kind::name;
    return expression.kind == Expr::Kind::subscript || computed || has_subscript(*inner);
}

}  // namespace

std::vector<Explained> explain(const ProgramSource& source, const ClauseEvaluation& evaluation) {
    std::vector<Explained> all;
    for (const Evaluated& part : evaluation.trace()) {
        const Expr& expression = *part.expression;
        const auto site = std::ranges::find(evaluation.sites(), &expression, &AccessSite::expression);
        if (site != evaluation.sites().end() && has_subscript(expression) && (part.certain || site->actual_address))
            all.push_back(explained_access(source, evaluation, *site));
        // There is nothing to work out in a lambda, a braced list or a constructor's arguments.
        const bool constructs = part.value.is(TypeKind::record) && is_assignment(expression) &&
                                expression.operands.back()->kind == Expr::Kind::group;
        if (assigned_variable(expression) != nullptr && part.certain && !constructs &&
            expression.operands.back()->kind != Expr::Kind::opaque)
            all.push_back(explained_definition(source, evaluation, part));
    }
    if (const Expr* condition = evaluation.clause().condition)
        all.push_back(explained_condition(source, evaluation, *condition));
    return all;
}

Explanation explain_access(const ProgramSource& source, const ClauseEvaluation& evaluation, const AccessSite& site) {
    return explained_access(source, evaluation, site).explanation;
}

}  // namespace warpchalk::inspect
