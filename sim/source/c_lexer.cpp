#include "sim/source/c_lexer.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "sim/source/builtin_types.hpp"

namespace warpchalk::inspect {
namespace {

constexpr std::string_view c_keywords =
    " __align__ __attribute__ __constant__ __device__ __forceinline__ __global__ __grid_constant__ __host__ __inline__"
    " __launch_bounds__ __managed__ __noinline__ __restrict __restrict__ __shared__ alignas alignof asm break case "
    "catch"
    " class const const_cast constexpr continue decltype default delete do else enum explicit extern false for friend"
    " goto if inline mutable namespace new noexcept nullptr operator private protected public register"
    " reinterpret_cast return sizeof static static_assert static_cast struct switch template this throw true try "
    "typedef"
    " typename union using virtual volatile while ";
constexpr std::string_view c_type_words = " auto void signed ";
constexpr std::string_view cuda_builtin_words =
    " threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncthreads_count __syncthreads_and __syncthreads_or"
    " __syncwarp __threadfence __threadfence_block __threadfence_system __activemask __ballot_sync __all_sync "
    "__any_sync"
    " __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __match_any_sync __match_all_sync __ldg __popc __ffs"
    " __clz atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS atomicInc atomicDec atomicAnd atomicOr"
    " atomicXor ";
constexpr std::string_view c_long_signs =
    " <<= >>= ... :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## ";

constexpr bool is_c_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool is_c_name_part(char c) {
    const auto byte = static_cast<u8>(c);
    return ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z') || is_c_digit(c) || c == '_' || c == '$' || byte >= 0x80;
}

std::unordered_map<std::string_view, TokenKind> kinds_of_listed_words() {
    std::unordered_map<std::string_view, TokenKind> kinds;
    const auto add = [&](std::string_view words, TokenKind kind) {
        for (std::size_t from = 1, to = 0; (to = words.find(' ', from)) != std::string_view::npos; from = to + 1)
            kinds.emplace(words.substr(from, to - from), kind);
    };
    add(c_keywords, TokenKind::keyword);
    add(cuda_builtin_words, TokenKind::builtin);
    add(c_type_words, TokenKind::type);
    return kinds;
}

TokenKind c_word_kind(std::string_view word) {
    static const std::unordered_map<std::string_view, TokenKind> kinds = kinds_of_listed_words();
    if (const auto listed = kinds.find(word); listed != kinds.end()) return listed->second;
    return find_builtin(word) != nullptr ? TokenKind::type : TokenKind::identifier;
}

// How many bytes a backslash at the start of `rest` takes with the line end after it; else 0.
std::size_t splice_length(std::string_view rest) {
    return rest.starts_with("\\\n") ? 2 : rest.starts_with("\\\r\n") ? 3 : 0;
}

std::size_t length_through(std::string_view rest, std::string_view closer, std::size_t from) {
    const std::size_t close = rest.find(closer, from);
    return close == std::string_view::npos ? rest.size() : close + closer.size();
}

// Up to the end of the line, or just past `quote`.
std::size_t length_on_line(std::string_view rest, std::optional<char> quote) {
    std::size_t at = 1;
    while (at < rest.size() && rest[at] != '\n' && rest[at] != '\r') {
        if (rest[at] == quote) return at + 1;
        at += std::max<std::size_t>(splice_length(rest.substr(at)), quote && rest[at] == '\\' ? 2 : 1);
    }
    return std::min(at, rest.size());
}

std::size_t c_number_length(std::string_view rest) {
    const char exponent = rest.starts_with("0x") || rest.starts_with("0X") ? 'p' : 'e';
    std::size_t at = 1;
    for (; at < rest.size(); ++at) {
        const char c = rest[at];
        const bool sign = (c == '+' || c == '-') && (rest[at - 1] | 0x20) == exponent;
        const bool separator = c == '\'' && at + 1 < rest.size() && is_c_name_part(rest[at + 1]);
        if (!is_c_name_part(c) && c != '.' && !sign && !separator) break;
    }
    return at;
}

std::size_t c_name_length(std::string_view rest, std::size_t from) {
    while (from < rest.size() && is_c_name_part(rest[from])) ++from;
    return from;
}

// 0 unless `rest`, which begins with a word of `prefix` bytes, begins with a raw string.
std::size_t raw_string_length(std::string_view rest, std::size_t prefix) {
    constexpr std::size_t longest_delimiter = 16;
    if (!rest.substr(prefix).starts_with('"') || !is_among(rest.substr(0, prefix), " R LR uR UR u8R ")) return 0;
    const std::string_view head = rest.substr(prefix + 1, longest_delimiter + 1);
    const std::size_t open = head.find('(');
    if (open == std::string_view::npos) return 0;
    return length_through(rest, ")" + std::string(head.substr(0, open)) + "\"", prefix + 1 + open);
}

std::pair<TokenKind, std::size_t> scan_c_token(std::string_view rest, bool starts_line) {
    const char first = rest[0];
    if (rest.starts_with("//")) return {TokenKind::comment, length_on_line(rest, std::nullopt)};
    if (rest.starts_with("/*")) return {TokenKind::comment, length_through(rest, "*/", 2)};
    if (first == '"' || first == '\'') return {TokenKind::string, length_on_line(rest, first)};
    if (is_c_digit(first) || (first == '.' && rest.size() > 1 && is_c_digit(rest[1])))
        return {TokenKind::number, c_number_length(rest)};
    if (is_c_name_part(first)) {
        const std::size_t length = c_name_length(rest, 1);
        if (const std::size_t raw = raw_string_length(rest, length)) return {TokenKind::string, raw};
        return {c_word_kind(rest.substr(0, length)), length};
    }
    if (first == '#' && starts_line)
        return {TokenKind::directive, c_name_length(rest, std::min(rest.find_first_not_of(" \t", 1), rest.size()))};
    if (rest.size() == 1 || is_c_name_part(rest[1]) || rest[1] == ' ') return {TokenKind::punctuation, 1};
    for (const std::size_t length : {3U, 2U})
        if (rest.size() >= length && is_among(rest.substr(0, length), c_long_signs))
            return {TokenKind::punctuation, length};
    return {TokenKind::punctuation, 1};
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
    if (word.empty() || word.find(' ') != std::string_view::npos) return false;
    for (std::size_t at = 0; (at = words.find(word, at + 1)) != std::string_view::npos;)
        if (words[at - 1] == ' ' && words.substr(at + word.size()).starts_with(' ')) return true;
    return false;
}

std::vector<Token> c_tokens(std::string_view text) {
    std::vector<Token> tokens;
    Token next{.line = 1, .starts_line = true};
    std::size_t line_begin = 0;
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    for (std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        std::size_t length = splice_length(rest);
        if (length != 0 || static_cast<u8>(rest[0]) <= ' ') {
            length = std::max<std::size_t>(length, 1);
            next.spaced = true;
            next.starts_line = next.starts_line || rest[0] == '\n';
        } else {
            std::tie(next.kind, length) = scan_c_token(rest, next.starts_line);
            next.text = rest.substr(0, length);
            next.column = static_cast<u32>(at - line_begin + 1);
            if (next.starts_line) next.in_directive = next.kind == TokenKind::directive;
            tokens.push_back(next);
            next.spaced = next.kind == TokenKind::comment;
            next.starts_line = next.starts_line && next.spaced;
        }
        for (const std::size_t end = at + length; at < end; ++at) {
            if (text[at] != '\n') continue;
            ++next.line;
            line_begin = at + 1;
        }
    }
    return tokens;
}

std::vector<Token> code_tokens(std::string_view text) {
    std::vector<Token> tokens = c_tokens(text);
    std::erase_if(tokens, [](const Token& token) { return token.kind == TokenKind::comment; });
    return tokens;
}

std::size_t closing_bracket(Tokens tokens, std::size_t open) {
    const std::string_view opener = open < tokens.size() ? tokens[open].text : "";
    const std::string_view closer = opener == "(" ? ")" : opener == "[" ? "]" : opener == "{" ? "}" : "";
    if (closer.empty()) return open;
    for (std::size_t at = open, depth = 0; at < tokens.size(); ++at) {
        if (tokens[at].kind != TokenKind::punctuation) continue;
        if (tokens[at].text == opener) ++depth;
        if (tokens[at].text == closer && --depth == 0) return at;
    }
    return tokens.size();
}

bool is_identifier(std::string_view text) {
    const auto is_plain = [](char c) { return is_c_name_part(c) && c != '$' && static_cast<u8>(c) < 0x80; };
    return !text.empty() && !is_c_digit(text.front()) && std::ranges::all_of(text, is_plain);
}

std::vector<std::vector<Highlight>> highlight(std::string_view text) {
    std::vector<std::vector<Highlight>> lines(static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1);
    for (const Token& token : c_tokens(text)) {
        std::string_view rest = token.text;
        for (u32 line = token.line - 1, begin = token.column - 1; !rest.empty(); ++line, begin = 0) {
            std::string_view part = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(part.size() + 1, rest.size()));
            if (part.ends_with('\r')) part.remove_suffix(1);
            if (!part.empty()) lines[line].push_back({token.kind, begin, begin + static_cast<u32>(part.size())});
        }
    }
    return lines;
}

}  // namespace warpchalk::inspect
