#include "sim/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/ptx/constant.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk::ptx {
namespace {

constexpr bool is_ptx_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_ptx_name_part(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_ptx_digit(c) || c == '_' || c == '$';
}

std::string printable_token(std::string_view text) {
    std::string shown(text.substr(0, 60));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return shown;
}

}  // namespace

Lexer::Lexer(std::string_view text) : begin_(text.data()), at_(begin_), end_(text.data() + text.size()) {
    // A fat binary pads its text with zeros.
    while (end_ != at_ && end_[-1] == '\0') --end_;
    scan();
}

void Lexer::skip_space() {
    while (at_ != end_) {
        const char next = at_ + 1 != end_ ? at_[1] : '\0';
        if (*at_ == ' ' || (*at_ >= '\t' && *at_ <= '\r')) {
            if (*at_++ == '\n') ++token_.line;
        } else if (*at_ == '/' && next == '/') {
            at_ = std::find(at_, end_, '\n');
        } else if (*at_ == '/' && next == '*') {
            const std::size_t close = std::string_view(at_, end_).find("*/", 2);
            if (close == std::string_view::npos) fail("a comment is not closed");
            token_.line += static_cast<u32>(std::count(at_, at_ + close, '\n'));
            at_ += close + 2;
        } else {
            return;
        }
    }
}

void Lexer::scan_number() {
    const bool decimal = at_ + 1 == end_ || !is_ptx_name_part(at_[1]) || is_ptx_digit(at_[1]) || at_[1] == 'e';
    for (++at_; at_ != end_; ++at_) {
        const bool exponent_sign = (*at_ == '+' || *at_ == '-') && (at_[-1] == 'e' || at_[-1] == 'E');
        if (!is_ptx_name_part(*at_) && !(decimal && (*at_ == '.' || exponent_sign))) return;
    }
}

void Lexer::scan_string() {
    for (++at_; at_ != end_ && *at_ != '"' && *at_ != '\n'; ++at_)
        if (*at_ == '\\' && at_ + 1 != end_) ++at_;
    if (at_ == end_ || *at_ != '"') fail("a string is not closed");
    ++at_;
}

Token::Kind Lexer::scan_kind() {
    if (at_ == end_) return Token::Kind::end;
    const char first = *at_;
    if (is_ptx_digit(first)) {
        scan_number();
        return Token::Kind::number;
    }
    if (first == '"') {
        scan_string();
        return Token::Kind::string;
    }
    ++at_;
    const bool prefix = (first == '.' || first == '%') && at_ != end_ && is_ptx_name_part(*at_);
    if (!prefix && !is_ptx_name_part(first)) {
        if ((first == '<' || first == '>') && at_ != end_ && *at_ == first) ++at_;
        return Token::Kind::sign;
    }
    while (true) {
        while (at_ != end_ && is_ptx_name_part(*at_)) ++at_;
        if (first != '.') return Token::Kind::name;
        if (end_ - at_ < 2 || at_[0] != ':' || at_[1] != ':') return Token::Kind::directive;
        at_ += 2;
    }
}

void Lexer::scan() {
    skip_space();
    const char* begin = at_;
    token_.kind = scan_kind();
    token_.text = std::string_view(begin, at_);
}

Token Lexer::take() {
    const Token taken = token_;
    previous_line_ = taken.line;
    scan();
    return taken;
}

bool Lexer::accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
}

void Lexer::expect(std::string_view text) {
    if (!accept(text)) fail_expecting(fmt::format("`{}`", text));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind)) fail_expecting(what);
    return take().text;
}

u64 Lexer::expect_count(u64 most) {
    const std::optional<Constant> value = at(Token::Kind::number) ? literal_value(token_.text) : std::nullopt;
    if (!value || value->kind != Operand::Kind::integer) fail_expecting("a whole number");
    if (value->bits > most) refuse(fmt::format("{} is over the limit of {}", value->bits, most));
    take();
    return value->bits;
}

std::string Lexer::expect_string() {
    const std::string_view quoted = expect(Token::Kind::string, "a string");
    return unescaped(quoted.substr(1, quoted.size() - 2));
}

void Lexer::fail(std::string_view message) const {
    throw InputError(fmt::format("PTX line {}: {}", token_.line, message));
}

void Lexer::fail_expecting(std::string_view what) const {
    if (at(Token::Kind::end)) fail(fmt::format("expected {}, but the text ends", what));
    fail(fmt::format("expected {}, but found `{}`", what, printable_token(token_.text)));
}

void Lexer::refuse(std::string_view message) const {
    throw Unsupported(fmt::format("PTX line {}: {}", token_.line, message));
}

}  // namespace warpchalk::ptx
