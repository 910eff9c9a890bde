// The user's source, parsed as far as explanations need: functions as graphs of clauses, expressions as trees, and
// names tied to their declarations. A statement that is not understood is kept with no expressions.
// Not modelled: overloading, `goto`, `using namespace`, and anything nested more than 100 deep.
#pragma once

#include <exception>
#include <map>

#include "sim/source/c_preprocessor.hpp"
#include "sim/source/explanation.hpp"

namespace warpchalk::inspect {

struct Declaration;
struct Expr;
struct SourceFunction;

struct TypeSpec {
    std::string name;                    // "unsigned int", "Particle"
    const Declaration* named = nullptr;  // If the source declares that name.
    bool is_const = false;               // Of the named type.
    bool is_reference = false;
    u32 pointers = 0;
    std::vector<const Expr*> extents;          // Null for `[]`.
    std::vector<const Expr*> pointee_extents;  // Of `float (*rows)[4]`.
};

struct Expr {
    enum class Kind : u8 {
        opaque,  // A lambda or a braced list, with whatever operands were understood.
        literal,
        name,
        group,  // In brackets.
        prefix,
        postfix,
        binary,
        assignment,  // A declaration's initialiser too.
        conditional,
        subscript,
        member,  // `text` is the member's name.
        arrow,
        call,  // The callee is the first operand.
        cast,
        size_of,
    };

    Kind kind = Kind::opaque;
    std::string_view text;  // The operator, the name or the literal.
    u32 first = 0;          // Into Syntax::tokens.
    u32 last = 0;
    u32 height = 1;
    std::vector<const Expr*> operands;
    Declaration* declaration = nullptr;  // Of a name; of an assignment, if it is an initialiser.
    const TypeSpec* type = nullptr;      // Of a cast, or of `sizeof`.
};

struct Declaration {
    enum class Kind : u8 {
        parameter,
        local,
        shared,
        global,
        member,
        enumerator,
        template_value,
        template_type,
        alias,
        record
    };

    Kind kind = Kind::local;
    std::string_view name;
    TypeSpec type;
    const Expr* initial = nullptr;
    const SourceFunction* function = nullptr;
    u32 token = 0;
    // Among a function's or a template's parameters; for an enumerator, what it adds to `initial`.
    u32 index = 0;
    bool constant = false;  // Itself `const` or `constexpr`.
    bool external = false;
    bool may_change = false;  // Something assigns it after its declaration, or takes its address.

    bool is_type() const { return kind >= Kind::template_type; }
};

inline constexpr u32 no_clause = ~u32{0};

// Statements that share a line are one clause, since the compiler does not tell them apart.
struct Clause {
    ClauseKind kind = ClauseKind::statement;
    std::vector<const Expr*> expressions;
    const Expr* condition = nullptr;  // The last of them, if the clause ends in a condition that was understood.
    u32 first = 0;                    // Into Syntax::tokens.
    u32 last = 0;
    u32 first_line = 0;  // The lines that its code may be charged to.
    u32 last_line = 0;
    u32 inner_branches = 0;     // How many `&&`, `||` and `?` it has.
    u32 next = no_clause;       // If its condition holds.
    u32 otherwise = no_clause;  // If not.
    u32 under = no_clause;      // The innermost condition that decides whether it runs.
    bool only_jumps = false;    // `break`, `continue` or a bare `return`.
    bool ends_do_loop = false;

    bool decides() const { return kind == ClauseKind::condition || kind == ClauseKind::loop_condition; }
    bool covers(u32 line) const { return line >= first_line && line <= last_line; }
};

struct SourceFunction {
    std::string_view name;  // Empty for a lambda.
    u32 file = 0;
    u32 first_line = 0;
    u32 last_line = 0;
    bool takes_references = false;
    const TypeSpec* result = nullptr;  // Null if it was not understood.
    std::vector<Clause> clauses;       // In the order of their code: a loop's step comes after its body.
};

struct Syntax {
    std::vector<CodeToken> tokens;
    std::deque<SourceFunction> functions;
    std::deque<Declaration> declarations;
    std::deque<Expr> expressions;
    std::deque<TypeSpec> types;
    std::deque<std::string> texts;
};

// The result points into `sources`.
Syntax parse_sources(const Sources& sources);

enum class Dialect : u8 {
    cuda,
    // Every word is a name, and there are no types, pointers, lambdas or commas outside calls. The caller limits its
    // length.
    arithmetic,
};

struct NotUnderstood : std::exception {
    explicit NotUnderstood(u32 at = 0, std::string_view wanted = {}) : token(at), expected(wanted) {}

    u32 token;                  // Where reading stopped. Only the arithmetic dialect always says.
    std::string_view expected;  // A token's text, or one of these.
    static constexpr std::string_view an_operand = "a name, a number or '('";
    static constexpr std::string_view an_operator = "an operator";
};

// Throws NotUnderstood unless all of the tokens make one expression.
const Expr& parse_lone_expression(Syntax& syntax, Dialect dialect);

const Expr& without_brackets(const Expr& expression);
// Each node of the tree, operands first.
std::vector<const Expr*> nodes_of(const Expr& expression);

}  // namespace warpchalk::inspect
