#include "sim/analysis/common/source_text.hpp"

#include <algorithm>

#include "sim/source/c_lexer.hpp"

namespace warpchalk {

SourceWords::SourceWords(const Launch& launch, const SourceLine& file, u32 first_line, u32 last_line) {
    const SourceFile* source = find_source(launch.kernel->program->sources(), file.file);
    if (source == nullptr) return;
    for (const inspect::Token& token : inspect::c_tokens(source->text))
        if (token.line >= first_line && token.line <= last_line && token.kind != inspect::TokenKind::comment)
            words_.push_back({token.text, token.line});
}

SourceWords SourceWords::leading_to(const Launch& launch, const SourceLine& where) {
    const SourceWords all(launch, where, 1, where.line);
    return {launch, where, std::max(all.line_of("__global__"), all.line_of("__device__")), where.line};
}

u32 SourceWords::line_of(std::string_view phrase) const {
    const std::vector<inspect::Token> wanted = inspect::c_tokens(phrase);
    const auto found = std::ranges::find_end(words_, wanted, {}, &Word::text, &inspect::Token::text);
    return found.empty() ? 0 : found.front().line;
}

std::string SourceWords::subscript_of(std::string_view array) const {
    for (std::size_t at = 0; at + 3 < words_.size(); ++at)
        if (words_[at].text == array && words_[at + 1].text == "[" && words_[at + 3].text == "]" &&
            words_[at + 2].text.front() > '9')
            return std::string(words_[at + 2].text);
    return {};
}

bool SourceWords::has_nested_subscript() const {
    int depth = 0;
    for (const Word& word : words_) {
        if (word.text == "[" && ++depth > 1) return true;
        if (word.text == "]") --depth;
    }
    return false;
}

std::size_t SourceWords::after_brackets(std::size_t open) const {
    int depth = 0;
    for (std::size_t at = open; at < words_.size(); ++at) {
        if (inspect::is_among(words_[at].text, " ( { ")) ++depth;
        if (inspect::is_among(words_[at].text, " ) } ") && --depth == 0) return at + 1;
    }
    return words_.size();
}

SourceWords SourceWords::first_condition() const {
    const auto open = static_cast<std::size_t>(std::ranges::find(words_, "(", &Word::text) - words_.begin());
    SourceWords condition = *this;
    condition.words_.resize(after_brackets(open));
    condition.words_.erase(condition.words_.begin(), condition.words_.begin() + static_cast<std::ptrdiff_t>(open));
    return condition;
}

bool SourceWords::begin_with_early_return() const {
    if (words_.empty() || words_[0].text != "if") return false;
    const std::size_t body = after_brackets(1);
    if (body == words_.size()) return false;
    if (words_[body].text != "{") return words_[body].text == "return";
    const std::size_t end = after_brackets(body);
    for (std::size_t at = body; at < end; ++at)
        if (words_[at].text.starts_with("__syncthreads")) return false;
    return words_[end - 3].text == "return";
}

}  // namespace warpchalk
