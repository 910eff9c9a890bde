#include "sim/source/outline.hpp"

#include <algorithm>

#include "sim/source/directives.hpp"

namespace warpchalk::inspect {
namespace {

bool is_attribute_word(std::string_view word) {
    return is_among(word, " __align__ alignas __attribute__ __launch_bounds__ __declspec decltype noexcept ");
}

// Follows #if and its kin as far as can be done without knowing any macro.
class Conditionals {
public:
    // Called as each token of the directive is read.
    void see_directive(Tokens so_far) {
        const std::string_view word = directive_word(so_far.front().text);
        if (so_far.size() == 1 && word.starts_with("if")) open_.push_back({.depth = depth_});
        if (open_.empty()) return;
        Branch& branch = open_.back();
        if (word == "if") branch.disabled = so_far.size() == 2 && so_far[1].text == "0";
        if (so_far.size() == 1 && word.starts_with("el")) branch = {branch.depth, false, branch.depth != depth_};
        if (so_far.size() == 1 && word == "endif") open_.pop_back();
    }

    bool disabled() const { return std::ranges::any_of(open_, &Branch::disabled); }

    // False for a brace that an earlier branch has supplied too, as where each has a head for one function.
    bool count_brace(std::string_view brace) {
        if (std::ranges::any_of(open_, &Branch::repeats_braces)) return false;
        depth_ += brace == "{" ? 1 : -1;
        return true;
    }

private:
    struct Branch {
        s64 depth = 0;  // At its #if.
        bool disabled = false;
        bool repeats_braces = false;
    };

    std::vector<Branch> open_;
    s64 depth_ = 0;
};

// Reads one declaration from the front of the code.
class DeclarationReader {
public:
    explicit DeclarationReader(Tokens code) : code_(code) {}

    OuterDeclaration read() && {
        while (at_ < code_.size() && step()) ++at_;
        found_.is_broken = found_.is_broken || at_ >= code_.size();
        found_.tokens = code_.first(std::min(at_ + 1, code_.size()));
        return std::move(found_);
    }

private:
    std::string_view word(std::size_t index) const {
        return index < code_.size() && code_[index].kind != TokenKind::comment ? code_[index].text : "";
    }

    // False at its last token.
    bool step() {
        const std::string_view text = word(at_);
        if (text == ";") return false;
        if (text == "}") return !(found_.is_broken = true);
        if (text == "{") return braces();
        if (text == "template" && word(at_ + 1) == "<") {
            found_.is_template = true;
            skip_template_parameters();
        } else if (text == "operator") {
            found_.outer_words.insert(text);
            at_ += word(at_ + 1) == "(" ? 2 : 1;
        } else if (text == "(" || text == "[") {
            parentheses();
        } else if (text == "=" || text == ",") {
            in_initialiser_ = text == "=";
        } else {
            name();
        }
        return true;
    }

    void name() {
        found_.outer_words.insert(word(at_));
        if (code_[at_].kind == TokenKind::punctuation || code_[at_].kind == TokenKind::keyword) return;
        const bool is_specialised = word(at_ + 1) == "<" && found_.is_template;
        if (!in_initialiser_ && !found_.is_function && (is_specialised || is_among(word(at_ + 1), " = ; , [ { ( : ")))
            found_.names.push_back(word(at_));
    }

    void parentheses() {
        const bool is_round = word(at_) == "(";
        // `typedef float (*Op)(float);`
        if (is_round && word(at_ + 1) == "*") found_.names.push_back(word(at_ + 2));
        const bool is_value = at_ + 1 < code_.size() && code_[at_ + 1].kind == TokenKind::number;
        if (is_round && !in_initialiser_ && !is_value && !is_attribute_word(word(at_ - 1)) &&
            !found_.outer_words.contains("typedef"))
            found_.is_function = true;
        at_ = closing_bracket(code_, at_);
    }

    bool braces() {
        const std::size_t open = at_;
        at_ = closing_bracket(code_, open);
        if (found_.body.empty()) found_.body = code_.subspan(open + 1, at_ - open - 1);
        if (found_.outer_words.contains("enum"))
            for (const Token& token : found_.body)
                if (token.kind == TokenKind::identifier) found_.names.push_back(token.text);
        // A constructor's `: x{1}, y{2} {}` goes on.
        return !found_.is_function || is_among(word(at_ + 1), " , { ; ");
    }

    void skip_template_parameters() {
        for (int depth = 0; ++at_ < code_.size();) {
            if (word(at_) == "(") at_ = closing_bracket(code_, at_);
            depth += word(at_) == "<" ? 1 : word(at_) == ">" ? -1 : word(at_) == ">>" ? -2 : 0;
            if (depth <= 0) return;
        }
    }

    Tokens code_;
    std::size_t at_ = 0;
    bool in_initialiser_ = false;
    OuterDeclaration found_;
};

// How many tokens open a namespace or an `extern "C"` block here; else 0.
std::size_t scope_opening(Tokens code) {
    std::size_t at = code.front().text == "inline" ? 1 : 0;
    if (code.size() > 2 && code[0].text == "extern" && code[1].kind == TokenKind::string) {
        at = 2;
    } else if (at < code.size() && code[at].text == "namespace") {
        for (++at; at < code.size() && (code[at].kind == TokenKind::identifier || code[at].text == "::");) ++at;
    } else {
        return 0;
    }
    return at < code.size() && code[at].text == "{" ? at + 1 : 0;
}

}  // namespace

bool OuterDeclaration::is_definition() const {
    if (is_function) return is_broken || tokens.back().text != ";" || !body.empty();
    return !outer_words.contains("extern");
}

SplitSource split_directives(std::string_view text) {
    SplitSource split;
    Conditionals conditionals;
    for (Token token : code_tokens(text)) {
        if (token.in_directive) {
            if (token.starts_line) split.directives.emplace_back();
            split.directives.back().push_back(token);
            conditionals.see_directive(split.directives.back());
        } else if (!conditionals.disabled()) {
            if ((token.text == "{" || token.text == "}") && !conditionals.count_brace(token.text))
                token.kind = TokenKind::comment;
            split.code.push_back(token);
        }
    }
    return split;
}

std::vector<OuterDeclaration> declarations_in(Tokens code) {
    std::vector<OuterDeclaration> declarations;
    for (std::size_t open_scopes = 0; !code.empty();) {
        std::size_t length = scope_opening(code);
        if (length != 0) {
            ++open_scopes;
        } else if (open_scopes != 0 && code.front().text == "}") {
            --open_scopes;
            length = 1;
        } else {
            length = declarations.emplace_back(DeclarationReader(code).read()).tokens.size();
        }
        code = code.subspan(length);
    }
    return declarations;
}

}  // namespace warpchalk::inspect
