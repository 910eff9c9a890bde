#include "sim/source/excerpt.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk::inspect {

Excerpt::Excerpt(std::string_view text)
    : all_(std::make_shared<const std::vector<Token>>(code_tokens(text))), tokens_(*all_) {}

std::string Excerpt::text() const {
    std::string text;
    for (const Token& token : tokens_) text.append(token.spaced && !text.empty() ? " " : "").append(token.text);
    return text;
}

Excerpt Excerpt::part(std::size_t begin, std::size_t end) const {
    Excerpt result = *this;
    end = std::min(end, size());
    result.tokens_ = tokens_.first(end).subspan(std::min(begin, end));
    return result;
}

Excerpt Excerpt::lines(u32 first, u32 last) const {
    Excerpt result = *this;
    const auto begin = std::ranges::lower_bound(*all_, first, {}, &Token::line);
    result.tokens_ = {begin, std::ranges::upper_bound(begin, all_->end(), last, {}, &Token::line)};
    return result;
}

Excerpt Excerpt::item(std::size_t index) const {
    std::size_t begin = 0;
    for (std::size_t at = 0; at < size(); at = closing_bracket(tokens_, at) + 1) {
        if (tokens_[at].text != ",") continue;
        if (index-- == 0) return part(begin, at);
        begin = at + 1;
    }
    return part(index == 0 ? begin : size());
}

std::size_t Excerpt::find(std::string_view phrase, std::size_t from) const {
    const auto found = std::ranges::search(part(from).tokens_, c_tokens(phrase), {}, &Token::text, &Token::text);
    return found.empty() ? size() : static_cast<std::size_t>(found.begin() - tokens_.begin());
}

u32 Excerpt::line_of(std::string_view phrase) const {
    const auto found = std::ranges::find_end(tokens_, c_tokens(phrase), {}, &Token::text, &Token::text);
    return found.empty() ? 0 : found.front().line;
}

bool Excerpt::mentions(std::string_view letters) const {
    return std::ranges::any_of(tokens_, [&](const Token& token) {
        return is_word(token.kind) && token.text.find(letters) != std::string_view::npos;
    });
}

Excerpt SourceReader::at(const SourceLine& where) const {
    const auto file = files_.find(where.file);
    if (file == files_.end()) return Excerpt();
    auto& [text, code] = file->second;
    if (!code) code.emplace(text);
    return code->lines(where.line, where.line);
}

std::string_view code_of(std::string_view line) {
    const std::vector<Token> tokens = c_tokens(line);
    if (!tokens.empty() && tokens.back().text.starts_with("//")) line = line.substr(0, tokens.back().column - 1);
    return without_outer_blanks(line);
}

}  // namespace warpchalk::inspect
