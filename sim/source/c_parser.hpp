// The parser behind `parse_sources`. Its parts are in c_declarations.cpp, c_statements.cpp and c_expressions.cpp.
#pragma once

#include "sim/source/c_syntax.hpp"

namespace warpchalk::inspect {

class CParser {
public:
    // Reads the tokens from `first` to the last. Throws NotUnderstood where it cannot pass over a statement.
    CParser(Syntax& syntax, u32 first, Dialect dialect = Dialect::cuda);

    void parse_file();
    const Expr& parse_lone_expression();

private:
    using Scope = std::map<std::string_view, Declaration*>;
    // Ways out of clauses that lead to whichever clause comes next: its index, and whether its condition failed.
    using Exits = std::vector<std::pair<u32, bool>>;

    struct Specifiers {
        TypeSpec type;
        bool known = false;  // It is surely a type, and no name from a header that was not read.
        bool shared = false;
        bool external = false;
        bool is_static = false;
        bool is_constexpr = false;
        bool is_typedef = false;
    };
    struct Body {
        SourceFunction* function = nullptr;
        Exits open;
        Exits breaks;
        Exits continues;
        u32 under = no_clause;
        bool straight = false;  // Nothing can jump to the point after the last clause.
    };
    // Counts a level of recursion for as long as it lives.
    class Nesting {
    public:
        explicit Nesting(CParser& parser);
        ~Nesting() { --depth_; }
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;

    private:
        u32& depth_;
    };

    // c_parser.cpp
    bool done() const { return at_ >= syntax_.tokens.size(); }
    const CodeToken& token(u32 ahead = 0) const;
    bool at(std::string_view text) const { return token().text == text; }
    bool accept(std::string_view text);
    void expect(std::string_view text);
    // Passes one token, or a bracket with all that it holds.
    void skip();
    void skip_statement();
    bool skip_template_arguments();
    void skip_attributes();
    std::string_view parse_qualified_name(bool is_type);
    Declaration* find(std::string_view name) const;
    Declaration& declare(Declaration::Kind kind, u32 name_token);

    // c_declarations.cpp
    void parse_members(Declaration::Kind variables);
    void parse_member(Declaration::Kind variables);
    void parse_template(Declaration::Kind variables);
    void parse_namespace();
    void close_scope(std::string_view name, bool transparent);
    bool parse_function();
    void parse_parameters(SourceFunction& function);
    void parse_record(Specifiers& specifiers);
    void parse_enumerators();
    bool parse_specifier(Specifiers& specifiers);
    std::optional<Specifiers> parse_specifiers();
    bool parse_pointers(TypeSpec& type);
    void parse_extents(std::vector<const Expr*>& extents);
    Declaration* parse_declarator(const Specifiers& specifiers, Declaration::Kind kind);
    // False, having read nothing, if what follows is no declaration. It stops before the semicolon.
    bool parse_declaration(Declaration::Kind kind, std::vector<const Expr*>& initialisers);
    const TypeSpec* parse_type_name();

    // c_statements.cpp
    void parse_body(SourceFunction& function);
    void parse_statement();
    void parse_if();
    void parse_while();
    void parse_do();
    void parse_for();
    void parse_switch();
    void parse_jump();
    void parse_loop_body(u32 condition, Exits& breaks);
    Clause parse_clause(ClauseKind kind, std::string_view closer);
    Clause parse_bracketed(ClauseKind kind);
    u32 add_clause(Clause clause);
    void connect(u32 clause);

    // c_expressions.cpp
    const Expr* parse_expression();
    const Expr* parse_assignment();
    const Expr* parse_binary(int above);
    const Expr* parse_unary();
    const Expr* parse_bracketed_operand();
    const Expr* parse_postfix(const Expr* operand);
    const Expr* parse_primary();
    const Expr* parse_lambda();
    const Expr* parse_call(const Expr* callee);
    void parse_list(std::string_view closer, std::vector<const Expr*>& items);
    // A node that ends at the last token read.
    Expr* make(Expr::Kind kind, std::string_view text, u32 first, std::vector<const Expr*> operands = {});
    static void note_change(const Expr& target);

    Syntax& syntax_;
    u32 at_;
    bool is_cuda_;
    u32 depth_ = 0;
    std::vector<u32> closers_;  // For an opening bracket, its partner; by token.
    std::vector<Scope> scopes_{1};
    std::vector<Declaration*> template_parameters_;
    Body body_;
};

}  // namespace warpchalk::inspect
