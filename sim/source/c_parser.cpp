#include "sim/source/c_parser.hpp"

#include <algorithm>

namespace warpchalk::inspect {
namespace {

constexpr u32 max_c_nesting = 100;
constexpr u32 longest_template_arguments = 200;

void collect_nodes(const Expr& expression, std::vector<const Expr*>& nodes) {
    for (const Expr* operand : expression.operands) collect_nodes(*operand, nodes);
    nodes.push_back(&expression);
}

}  // namespace

CParser::Nesting::Nesting(CParser& parser) : depth_(parser.depth_) {
    if (parser.is_cuda_ && depth_ == max_c_nesting) throw NotUnderstood();
    ++depth_;
}

CParser::CParser(Syntax& syntax, u32 first, Dialect dialect)
    : syntax_(syntax), at_(first), is_cuda_(dialect == Dialect::cuda), closers_(syntax.tokens.size()) {
    std::vector<u32> open;
    for (u32 index = first; index < closers_.size(); ++index) {
        const std::string_view text = syntax.tokens[index].text;
        closers_[index] = index;
        if (text == "(" || text == "[" || text == "{") open.push_back(index);
        if ((text != ")" && text != "]" && text != "}") || open.empty()) continue;
        closers_[open.back()] = index;
        open.pop_back();
    }
}

const CodeToken& CParser::token(u32 ahead) const {
    static const CodeToken none;
    return at_ + ahead < syntax_.tokens.size() ? syntax_.tokens[at_ + ahead] : none;
}

bool CParser::accept(std::string_view text) {
    if (!at(text)) return false;
    ++at_;
    return true;
}

void CParser::expect(std::string_view text) {
    if (!accept(text)) throw NotUnderstood(at_, text);
}

void CParser::skip() {
    if (!done()) at_ = closers_[at_] + 1;
}

void CParser::skip_statement() {
    for (bool ended = false; !done() && !at("}") && !ended; skip()) ended = at(";") || at("{");
}

bool CParser::skip_template_arguments() {
    const u32 start = at_;
    int open = 0;
    while (!done() && at_ - start < longest_template_arguments && !is_among(token().text, " ; && || { } ) ] ")) {
        open += at("<") ? 1 : at(">") ? -1 : at(">>") ? -2 : 0;
        if (open <= 0 && at_ == start) break;
        skip();
        if (open == 0) return true;
    }
    at_ = start;
    return false;
}

void CParser::skip_attributes() {
    while (true) {
        if (is_among(token().text,
                     " __align__ alignas __attribute__ __launch_bounds__ __cluster_dims__ __maxnreg__ ")) {
            ++at_;
        } else if (!at("[") || token(1).text != "[") {
            return;
        }
        skip();
    }
}

std::string_view CParser::parse_qualified_name(bool is_type) {
    if (!is_cuda_) {
        if (!is_word(token().kind)) throw NotUnderstood(at_, NotUnderstood::an_operand);
        return syntax_.tokens[at_++].text;
    }
    const u32 first = at_;
    accept("::");
    do {
        accept("template");
        if (!token().is_name()) throw NotUnderstood();
        const Declaration* known = find(syntax_.tokens[at_++].text);
        const u32 end = at_;
        if (known != nullptr && !known->is_type()) continue;
        if (skip_template_arguments() && !is_type && !at("(") && !at("::") && !at("{")) at_ = end;
    } while (accept("::"));
    if (at_ == first + 1) return syntax_.tokens[first].text;
    std::string& name = syntax_.texts.emplace_back();
    for (u32 index = first; index < at_; ++index) name += syntax_.tokens[index].text;
    return name;
}

Declaration* CParser::find(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope)
        if (const auto found = scope->find(name); found != scope->end()) return found->second;
    return nullptr;
}

Declaration& CParser::declare(Declaration::Kind kind, u32 name_token) {
    const std::string_view name = syntax_.tokens[name_token].text;
    Declaration& declaration = syntax_.declarations.emplace_back(
        Declaration{.kind = kind, .name = name, .function = body_.function, .token = name_token});
    scopes_.back()[name] = &declaration;
    return declaration;
}

Syntax parse_sources(const Sources& sources) {
    Syntax syntax;
    std::vector<bool> seen(sources.size());
    // A header means what it does where it is included, so headers come last.
    for (const bool headers : {false, true}) {
        for (u32 file = 0; file < sources.size(); ++file) {
            if (seen[file] || (!headers && !sources[file].path.ends_with(".cu"))) continue;
            const auto first = static_cast<u32>(syntax.tokens.size());
            const std::vector<CodeToken> tokens = preprocess(sources, file, seen, syntax.texts);
            syntax.tokens.insert(syntax.tokens.end(), tokens.begin(), tokens.end());
            CParser(syntax, first).parse_file();
        }
    }
    return syntax;
}

const Expr& CParser::parse_lone_expression() {
    const Expr* expression = parse_expression();
    if (!done()) throw NotUnderstood(at_, NotUnderstood::an_operator);
    return *expression;
}

const Expr& parse_lone_expression(Syntax& syntax, Dialect dialect) {
    return CParser(syntax, 0, dialect).parse_lone_expression();
}

const Expr& without_brackets(const Expr& expression) {
    const Expr* inner = &expression;
    while (inner->kind == Expr::Kind::group) inner = inner->operands[0];
    return *inner;
}

std::vector<const Expr*> nodes_of(const Expr& expression) {
    std::vector<const Expr*> nodes;
    collect_nodes(expression, nodes);
    return nodes;
}

}  // namespace warpchalk::inspect
