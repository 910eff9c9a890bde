#include <algorithm>
#include <utility>

#include "sim/source/c_parser.hpp"

namespace warpchalk::inspect {
namespace {

template <class List>
void append_all(List& list, const List& more) {
    list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

void CParser::parse_body(SourceFunction& function) {
    if (!at("{")) throw NotUnderstood();
    const u32 close = closers_[at_];
    function.last_line = syntax_.tokens[close].end.line;
    Body outer = std::exchange(body_, {.function = &function});
    const std::size_t scopes = scopes_.size();
    try {
        parse_statement();
    } catch (const NotUnderstood&) {
        // What was not read may change any variable.
        scopes_.resize(scopes);
        for (Declaration& declaration : syntax_.declarations)
            declaration.may_change = declaration.may_change || declaration.function == &function;
    }
    at_ = close + 1;
    body_ = std::move(outer);
}

void CParser::parse_statement() {
    const Nesting nesting(*this);
    skip_attributes();
    while (at("case") || ((at("default") || token().is_name()) && token(1).text == ":")) {
        while (!done() && !accept(":")) skip();
        body_.straight = false;
    }
    if (done()) throw NotUnderstood();
    if (at("}") || accept(";")) return;
    if (at("if")) return parse_if();
    if (at("for")) return parse_for();
    if (at("while")) return parse_while();
    if (at("do")) return parse_do();
    if (at("switch")) return parse_switch();
    if (at("return") || at("break") || at("continue") || at("goto")) return parse_jump();
    if (accept("{")) {
        scopes_.emplace_back();
        while (!accept("}")) parse_statement();
        scopes_.pop_back();
        return;
    }
    Clause clause = parse_clause(ClauseKind::statement, ";");
    // A declaration that gives no value has no code.
    if (clause.last != 0) add_clause(std::move(clause));
}

// Up to and including `closer`. A clause that has no code comes back with `last` as 0.
Clause CParser::parse_clause(ClauseKind kind, std::string_view closer) {
    Clause clause{.kind = kind, .first = at_, .first_line = token().begin.line, .last_line = token().end.line};
    const std::size_t scopes = scopes_.size();
    bool understood = true;
    try {
        if (!at(closer) && !parse_declaration(Declaration::Kind::local, clause.expressions))
            clause.expressions.push_back(parse_expression());
        if (!at(closer)) throw NotUnderstood();
    } catch (const NotUnderstood&) {
        understood = false;
        scopes_.resize(scopes);
        clause.expressions.clear();
        for (at_ = clause.first; !done() && !at(closer) && !at("}");) skip();
    }
    for (u32 index = clause.first; index < at_; ++index) {
        const CodeToken& part = syntax_.tokens[index];
        clause.last_line = std::max(clause.last_line, part.end.line);
        if (is_among(part.text, " && || ? ")) ++clause.inner_branches;
        if (Declaration* named = understood ? nullptr : find(part.text)) named->may_change = true;
    }
    std::erase_if(clause.expressions, [](const Expr* expression) {
        return expression->kind == Expr::Kind::assignment && expression->declaration != nullptr &&
               expression->declaration->kind != Declaration::Kind::local;
    });
    if (at_ > clause.first && (!understood || !clause.expressions.empty())) clause.last = at_ - 1;
    if (clause.decides() && !clause.expressions.empty()) clause.condition = clause.expressions.back();
    accept(closer);
    return clause;
}

// From the keyword before the brackets.
Clause CParser::parse_bracketed(ClauseKind kind) {
    const u32 line = syntax_.tokens[at_++].begin.line;
    const bool settled = accept("constexpr");
    expect("(");
    Clause clause = parse_clause(settled ? ClauseKind::statement : kind, ")");
    clause.first_line = line;
    clause.last = std::max(clause.first, clause.last);
    if (clause.last >= syntax_.tokens.size()) throw NotUnderstood();
    return clause;
}

void CParser::connect(u32 clause) {
    for (const auto& [from, failed] : std::exchange(body_.open, {})) {
        Clause& source = body_.function->clauses[from];
        (failed ? source.otherwise : source.next) = clause;
    }
    body_.straight = false;
}

u32 CParser::add_clause(Clause clause) {
    std::vector<Clause>& clauses = body_.function->clauses;
    const bool straight = !clause.decides();
    if (body_.straight && clauses.back().last_line == clause.first_line) {
        Clause& joined = clauses.back();
        append_all(joined.expressions, clause.expressions);
        joined.kind = clause.kind;
        joined.condition = clause.condition;
        joined.last = clause.last;
        joined.last_line = clause.last_line;
        joined.inner_branches += clause.inner_branches;
        joined.only_jumps = false;
    } else {
        connect(static_cast<u32>(clauses.size()));
        clause.under = body_.under;
        clauses.push_back(std::move(clause));
    }
    const auto index = static_cast<u32>(clauses.size() - 1);
    body_.open = {{index, false}};
    body_.straight = straight;
    return index;
}

void CParser::parse_if() {
    scopes_.emplace_back();
    const u32 condition = add_clause(parse_bracketed(ClauseKind::condition));
    const u32 outer = std::exchange(body_.under, condition);
    body_.straight = false;
    parse_statement();
    const Exits after_then = std::exchange(body_.open, {{condition, true}});
    body_.straight = false;
    if (accept("else")) parse_statement();
    append_all(body_.open, after_then);
    body_.straight = false;
    // After `if (done) return;`, the rest of the block lies under the condition too.
    if (!after_then.empty() && body_.open.size() > after_then.size()) body_.under = outer;
    scopes_.pop_back();
}

// Leaves open the ways to the next round.
void CParser::parse_loop_body(u32 condition, Exits& breaks) {
    Exits outer_breaks = std::exchange(body_.breaks, {});
    Exits outer_continues = std::exchange(body_.continues, {});
    const u32 outer = body_.under;
    if (condition != no_clause) body_.under = condition;
    body_.straight = false;
    parse_statement();
    body_.straight = false;
    append_all(body_.open, std::exchange(body_.continues, std::move(outer_continues)));
    breaks = std::exchange(body_.breaks, std::move(outer_breaks));
    if (condition != no_clause) breaks.emplace_back(condition, true);
    body_.under = outer;
}

void CParser::parse_while() {
    scopes_.emplace_back();
    body_.straight = false;
    const u32 condition = add_clause(parse_bracketed(ClauseKind::loop_condition));
    Exits exits;
    parse_loop_body(condition, exits);
    connect(condition);
    body_.open = std::move(exits);
    scopes_.pop_back();
}

void CParser::parse_do() {
    ++at_;
    const auto top = static_cast<u32>(body_.function->clauses.size());
    Exits exits;
    parse_loop_body(no_clause, exits);
    if (!at("while")) throw NotUnderstood();
    const u32 condition = add_clause(parse_bracketed(ClauseKind::loop_condition));
    body_.function->clauses[condition].ends_do_loop = true;
    connect(top);
    exits.emplace_back(condition, true);
    body_.open = std::move(exits);
    accept(";");
}

void CParser::parse_for() {
    const u32 first_line = syntax_.tokens[at_++].begin.line;
    if (!at("(")) throw NotUnderstood();
    const u32 close = closers_[at_];
    const auto part = [&](ClauseKind kind, std::string_view closer) {
        Clause clause = parse_clause(kind, closer);
        clause.first_line = first_line;
        clause.last_line = syntax_.tokens[close].end.line;
        return clause;
    };
    const u32 start = ++at_;
    while (at_ < close && !at(";")) skip();
    const bool over_range = std::exchange(at_, start) >= close;
    scopes_.emplace_back();
    if (Clause clause = part(ClauseKind::loop_start, over_range ? ")" : ";"); clause.last != 0)
        add_clause(std::move(clause));
    body_.straight = false;
    const auto top = static_cast<u32>(body_.function->clauses.size());
    Clause test = over_range ? Clause{} : part(ClauseKind::loop_condition, ";");
    const u32 condition = test.last != 0 ? add_clause(std::move(test)) : no_clause;
    Clause step = over_range ? Clause{} : part(ClauseKind::loop_step, ")");
    Exits exits;
    parse_loop_body(condition, exits);
    if (step.last != 0) add_clause(std::move(step));
    connect(top < body_.function->clauses.size() ? top : no_clause);
    body_.open = std::move(exits);
    scopes_.pop_back();
}

void CParser::parse_switch() {
    add_clause(parse_bracketed(ClauseKind::statement));
    Exits outer = std::exchange(body_.breaks, {});
    const u32 under = body_.under;
    parse_statement();
    append_all(body_.open, std::exchange(body_.breaks, std::move(outer)));
    body_.under = under;
    body_.straight = false;
}

void CParser::parse_jump() {
    const u32 first = at_++;
    const CodeToken& word = syntax_.tokens[first];
    Clause clause = parse_clause(ClauseKind::statement, ";");
    clause.only_jumps = clause.last == 0 || word.text == "goto";
    clause.first = first;
    clause.last = std::max(first, clause.last);
    clause.first_line = word.begin.line;
    add_clause(std::move(clause));
    const Exits exits = std::exchange(body_.open, {});
    if (word.text == "break") append_all(body_.breaks, exits);
    if (word.text == "continue") append_all(body_.continues, exits);
    body_.straight = false;
}

}  // namespace warpchalk::inspect
