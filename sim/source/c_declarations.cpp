#include <utility>

#include "sim/source/c_parser.hpp"

namespace warpchalk::inspect {

void CParser::parse_file() {
    while (!done()) {
        parse_members(Declaration::Kind::global);
        accept("}");
    }
}

void CParser::parse_members(Declaration::Kind variables) {
    const Nesting nesting(*this);
    while (!done() && !at("}")) {
        const u32 first = at_;
        const std::size_t scopes = scopes_.size();
        try {
            parse_member(variables);
        } catch (const NotUnderstood&) {
            scopes_.resize(scopes);
            at_ = first;
            skip_statement();
        }
        template_parameters_.clear();
    }
}

void CParser::parse_member(Declaration::Kind variables) {
    if (accept(";")) return;
    if (token(1).text == ":" && token().kind == TokenKind::keyword && !at("enum")) {
        at_ += 2;
        return;
    }
    if (at("template")) return parse_template(variables);
    if (at("namespace") || (at("extern") && token(2).text == "{")) return parse_namespace();
    if (parse_function()) return;
    std::vector<const Expr*> initialisers;
    if (!parse_declaration(variables, initialisers)) throw NotUnderstood();
    expect(";");
}

void CParser::parse_template(Declaration::Kind variables) {
    const Nesting nesting(*this);
    const u32 open = ++at_;
    if (!skip_template_arguments()) throw NotUnderstood();
    const u32 end = std::exchange(at_, open + 1);
    scopes_.emplace_back();
    template_parameters_.clear();
    for (u32 index = 0; at_ + 1 < end; ++index, ++at_) {
        const bool is_type = at("typename") || at("class");
        const std::optional<Specifiers> specifiers = is_type ? std::nullopt : parse_specifiers();
        if (is_type) ++at_;
        if (token().is_name()) {
            Declaration& parameter =
                declare(is_type ? Declaration::Kind::template_type : Declaration::Kind::template_value, at_);
            if (specifiers) parameter.type = specifiers->type;
            parameter.index = index;
            template_parameters_.push_back(&parameter);
        }
        while (at_ + 1 < end && !at(","))
            if (!skip_template_arguments()) skip();
    }
    at_ = end;
    parse_member(variables);
    std::erase_if(scopes_.back(), [](const auto& named) { return named.second->kind != Declaration::Kind::record; });
    close_scope({}, true);
}

void CParser::parse_namespace() {
    const std::string_view name = at("namespace") && token(1).is_name() ? token(1).text : "";
    while (!accept("{")) {
        if (done() || at(";")) throw NotUnderstood();
        ++at_;
    }
    scopes_.emplace_back();
    parse_members(Declaration::Kind::global);
    accept("}");
    close_scope(name, name.empty());
}

// What was declared in the scope stays known as `name::member`, and as `member` too if the scope is transparent.
void CParser::close_scope(std::string_view name, bool transparent) {
    const Scope scope = std::move(scopes_.back());
    scopes_.pop_back();
    for (const auto& [member, declaration] : scope) {
        if (transparent) scopes_.back()[member] = declaration;
        if (!name.empty() && member.size() < 200)
            scopes_.back()[syntax_.texts.emplace_back(std::string(name).append("::").append(member))] = declaration;
    }
}

bool CParser::parse_function() {
    const u32 first = at_;
    std::string_view name;
    for (skip_attributes(); !done() && !is_among(token().text, " ( ; { } = "); skip_attributes()) {
        name = token().text;
        if (accept("operator")) {
            for (skip(); !done() && !at("(");) skip();
        } else {
            ++at_;
            skip_template_arguments();
        }
    }
    const u32 parameters = at_;
    const bool bracketed = at("(");
    while (bracketed && !done() && !is_among(token().text, " ; { } = ")) skip();
    const u32 body = at_;
    if (!bracketed || !at("{")) {
        at_ = first;
        return false;
    }
    const CodeToken& start = syntax_.tokens[first];
    SourceFunction& function = syntax_.functions.emplace_back(
        SourceFunction{.name = name, .file = start.file, .first_line = start.begin.line});
    for (Declaration* parameter : std::exchange(template_parameters_, {})) parameter->function = &function;
    at_ = first;
    while (is_among(token().text, " __host__ __device__ __forceinline__ __noinline__ __inline__ static inline ")) ++at_;
    if (const TypeSpec* result = parse_type_name(); at_ + 1 == parameters) function.result = result;
    scopes_.emplace_back();
    at_ = parameters;
    parse_parameters(function);
    at_ = body;
    parse_body(function);
    scopes_.pop_back();
    return true;
}

void CParser::parse_parameters(SourceFunction& function) {
    const u32 close = closers_[at_++];
    for (u32 index = 0; at_ < close; ++index, ++at_) {
        const std::optional<Specifiers> specifiers = parse_specifiers();
        if (Declaration* parameter =
                specifiers ? parse_declarator(*specifiers, Declaration::Kind::parameter) : nullptr) {
            parameter->function = &function;
            parameter->index = index;
            function.takes_references = function.takes_references || parameter->type.is_reference;
        }
        while (at_ < close && !at(",")) skip();
    }
    at_ = close + 1;
}

void CParser::parse_enumerators() {
    const Expr* base = nullptr;
    for (u32 step = 0; token().is_name(); ++step) {
        Declaration& enumerator = declare(Declaration::Kind::enumerator, at_++);
        if (accept("=")) {
            base = parse_assignment();
            step = 0;
        }
        enumerator.initial = base;
        enumerator.index = step;
        accept(",");
    }
}

void CParser::parse_record(Specifiers& specifiers) {
    const bool is_enum = syntax_.tokens[at_++].text == "enum";
    const bool scoped = !is_enum || accept("class") || accept("struct");
    skip_attributes();
    const u32 name_token = at_;
    const std::string_view name = token().is_name() ? parse_qualified_name(true) : "";
    specifiers.type.name = name.empty() ? "struct" : name;
    specifiers.known = true;
    accept("final");
    if (at(":"))
        while (!done() && !at("{") && !at(";")) skip();
    if (!name.empty() && (at("{") || at(";"))) declare(Declaration::Kind::record, name_token);
    if (!accept("{")) return;
    // The parameters of a class template are not those of its member functions.
    template_parameters_.clear();
    scopes_.emplace_back();
    if (is_enum) {
        parse_enumerators();
    } else {
        parse_members(Declaration::Kind::member);
    }
    close_scope(name, !scoped);
    expect("}");
}

bool CParser::parse_specifier(Specifiers& specifiers) {
    skip_attributes();
    const std::string_view word = token().text;
    TypeSpec& type = specifiers.type;
    if (is_among(word, " struct class union enum ") && type.name.empty()) {
        parse_record(specifiers);
    } else if (is_among(word,
                        " const constexpr volatile static extern inline register mutable typename typedef"
                        " __shared__ __device__ __constant__ __managed__ __grid_constant__ ")) {
        ++at_;
        if (word == "extern" && token().kind == TokenKind::string) ++at_;
        type.is_const = type.is_const || word == "const";
        specifiers.known = true;
        specifiers.shared = specifiers.shared || word == "__shared__";
        specifiers.external = specifiers.external || word == "extern";
        specifiers.is_static = specifiers.is_static || word == "static";
        specifiers.is_constexpr = specifiers.is_constexpr || word == "constexpr";
        specifiers.is_typedef = specifiers.is_typedef || word == "typedef";
    } else if (is_among(word, " signed unsigned char short int long double ")) {
        ++at_;
        type.name.append(type.name.empty() ? "" : " ").append(word);
        specifiers.known = true;
    } else if (type.name.empty() && token().is_name() && token().kind != TokenKind::builtin) {
        if (const Declaration* named = find(word); named != nullptr && !named->is_type()) return false;
        specifiers.known = specifiers.known || token().kind == TokenKind::type;
        type.name = parse_qualified_name(true);
        type.named = find(type.name);
        if (type.named != nullptr && !type.named->is_type()) throw NotUnderstood();
        specifiers.known = specifiers.known || type.named != nullptr;
    } else {
        return false;
    }
    return true;
}

std::optional<CParser::Specifiers> CParser::parse_specifiers() {
    const u32 first = at_;
    const std::size_t scopes = scopes_.size();
    try {
        Specifiers specifiers;
        while (parse_specifier(specifiers)) {
        }
        if (!specifiers.type.name.empty()) return specifiers;
    } catch (const NotUnderstood&) {
        scopes_.resize(scopes);
    }
    at_ = first;
    return std::nullopt;
}

// Returns whether the outermost level is `const`.
bool CParser::parse_pointers(TypeSpec& type) {
    bool constant = type.is_const;
    for (; is_among(token().text, " * & && const volatile __restrict__ __restrict "); ++at_) {
        if (at("*")) ++type.pointers;
        type.is_reference = type.is_reference || at("&") || at("&&");
        constant = at("const") || (constant && !at("*"));
    }
    if (type.pointers > 8) throw NotUnderstood();
    return constant;
}

void CParser::parse_extents(std::vector<const Expr*>& extents) {
    while (accept("[")) {
        if (extents.size() == 16) throw NotUnderstood();
        extents.push_back(at("]") ? nullptr : parse_expression());
        expect("]");
    }
}

Declaration* CParser::parse_declarator(const Specifiers& specifiers, Declaration::Kind kind) {
    TypeSpec type = specifiers.type;
    const bool constant = parse_pointers(type) || specifiers.is_constexpr;
    const bool bracketed = at("(") && (token(1).text == "*" || token(1).text == "&");
    if (bracketed) {
        ++at_;
        parse_pointers(type);
    }
    if (!token().is_name()) return nullptr;
    const u32 name = at_++;
    if (bracketed && !accept(")")) return nullptr;
    parse_extents(bracketed ? type.pointee_extents : type.extents);
    skip_attributes();
    const bool lasting = specifiers.is_static || specifiers.is_constexpr;
    if (lasting && (kind == Declaration::Kind::member || !constant)) kind = Declaration::Kind::global;
    if (specifiers.shared) kind = Declaration::Kind::shared;
    Declaration& declaration = declare(specifiers.is_typedef ? Declaration::Kind::alias : kind, name);
    declaration.type = std::move(type);
    declaration.constant = constant;
    declaration.external = specifiers.external;
    return &declaration;
}

bool CParser::parse_declaration(Declaration::Kind kind, std::vector<const Expr*>& initialisers) {
    const u32 first = at_;
    if (at("using") && token(2).text == "=") {
        at_ += 3;
        const TypeSpec* type = parse_type_name();
        declare(Declaration::Kind::alias, first + 1).type = type != nullptr ? *type : TypeSpec{};
        return true;
    }
    const std::optional<Specifiers> specifiers = parse_specifiers();
    if (specifiers && specifiers->known && at(";")) return true;
    const bool named =
        token().is_name() || ((at("*") || at("&")) && !is_among(token(2).text, " ) + - * / < > == && ? "));
    if (!specifiers || !(named || (specifiers->known && !at("{") && (!at("(") || token(1).text == "*")))) {
        at_ = first;
        return false;
    }
    do {
        Declaration* declaration = parse_declarator(*specifiers, kind);
        if (declaration == nullptr) throw NotUnderstood();
        if (at("(") && kind != Declaration::Kind::local) {
            // Only a function's prototype.
            scopes_.back().erase(declaration->name);
            syntax_.declarations.back().name = {};
            throw NotUnderstood();
        }
        if (!accept("=") && !at("(") && !at("{")) continue;
        const Expr* initial = parse_assignment();
        const bool braced = syntax_.tokens[initial->first].text == "{" && initial->operands.size() == 1;
        declaration->initial = braced && declaration->type.extents.empty() ? initial->operands[0] : initial;
        if (declaration->type.is_reference && !declaration->constant) note_change(*declaration->initial);
        Expr* name = make(Expr::Kind::name, declaration->name, declaration->token);
        name->last = name->first;
        Expr* assignment = make(Expr::Kind::assignment, "=", name->first, {name, declaration->initial});
        name->declaration = assignment->declaration = declaration;
        initialisers.push_back(assignment);
    } while (accept(","));
    return true;
}

const TypeSpec* CParser::parse_type_name() {
    std::optional<Specifiers> specifiers = parse_specifiers();
    if (!specifiers) return nullptr;
    TypeSpec& type = specifiers->type;
    parse_pointers(type);
    if (at("(") && token(1).text == "*" && token(2).text == ")") {
        at_ += 3;
        ++type.pointers;
        parse_extents(type.pointee_extents);
    }
    return specifiers->known || type.pointers != 0 ? &syntax_.types.emplace_back(std::move(type)) : nullptr;
}

}  // namespace warpchalk::inspect
