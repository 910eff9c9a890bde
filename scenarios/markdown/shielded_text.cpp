#include "scenarios/markdown/shielded_text.hpp"

#include <algorithm>
#include <array>

#include "sim/base/text.hpp"

namespace warpchalk::markdown {
namespace {

// Each is swapped for the character whose code is its place here, from 1.
constexpr std::string_view shielded_signs = "_*<&";
constexpr char formula_edge = '\5';  // On each side of a formula's number.
constexpr char line_guard = '\6';    // Keeps a line from starting a block.

char stand_in(char sign) {
    return static_cast<char>(shielded_signs.find(sign) + 1);
}

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_alphanumeric(char letter) {
    return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// The sign with which a line would start a list, a quotation or a heading: '1' for any number, and 0 for none.
char block_sign(std::string_view line) {
    const std::string_view word = line.substr(0, line.find(' '));
    if (word == "-" || word == "+" || word == "*" || word == ">") return word.front();
    if (!word.empty() && word.find_first_not_of('#') == std::string_view::npos) return '#';
    const bool numbered = word.size() > 1 && word.find_first_not_of("0123456789") == word.size() - 1;
    return numbered && (word.back() == '.' || word.back() == ')') ? '1' : 0;
}

// "blockDim.x" and then "* blockIdx.x" on the next line are one sentence, and not a list of one item.
bool continues_sentence(const std::vector<std::string_view>& lines, std::size_t index) {
    const std::string_view before = without_outer_blanks(lines[index - 1]);
    if (!is_alphanumeric(before.back()) && before.back() != ')' && before.back() != ']') return false;
    const char sign = block_sign(without_outer_blanks(lines[index]));
    for (std::size_t later = index + 1; later < lines.size(); ++later) {
        const std::string_view line = without_outer_blanks(lines[later]);
        if (line.empty()) break;
        if (block_sign(line) == sign) return false;
    }
    return true;
}

std::string with_guarded_lines(std::string_view written, Form form) {
    std::string clean(written);
    std::erase_if(clean, [](char letter) { return static_cast<u8>(letter) < ' ' && letter != '\n' && letter != '\t'; });
    if (form == Form::phrase) {
        std::ranges::replace(clean, '\n', ' ');
        return std::string{line_guard, ' '} + clean;
    }
    const std::vector<std::string_view> lines = split_lines(clean);
    std::string text;
    bool in_prose = false;
    bool after_blank = true;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = without_outer_blanks(lines[i]);
        const bool has_sign = block_sign(line) != 0;
        const bool guarded = line.starts_with(">>") || line.starts_with(">=") ||
                             (form == Form::page && has_sign && in_prose && continues_sentence(lines, i));
        if (!line.empty()) text += lines[i].substr(0, lines[i].find_first_not_of(" \t"));
        if (guarded) text += line_guard;
        text.append(line).append("\n");
        const bool is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_prose = !line.empty() && !is_fence && (after_blank || in_prose) && (guarded || !has_sign);
        after_blank = line.empty();
    }
    return text;
}

// With its dollars; 0 if the text does not start with one. "$5 and $6" and "$HOME/$USER" hold none.
std::size_t formula_length(std::string_view text) {
    const std::size_t dollars = text.starts_with("$$") ? 2 : 1;
    std::size_t end = dollars;
    while (end < text.size() && text[end] != '$') {
        if (text[end] == '`' || text.substr(end).starts_with("\n\n")) return 0;
        end += text[end] == '\\' ? 2 : 1;
    }
    if (end >= text.size() || end == dollars) return 0;
    const std::string_view after = text.substr(end + 1);
    if (dollars == 2) return after.starts_with('$') ? end + 2 : 0;
    const std::string_view tex = text.substr(1, end - 1);
    const bool in_word = !after.empty() && is_alphanumeric(after.front()) && !after.starts_with("th");
    return in_word || tex.starts_with(' ') || tex.ends_with(' ') || tex.starts_with('\n') || tex.ends_with('\n')
               ? 0
               : end + 1;
}

bool ends_in_type(std::string_view text) {
    constexpr std::array types{"float", "double",   "half",   "int",    "char",  "void", "bool", "long",
                               "short", "unsigned", "float2", "float4", "half2", "int4", "T"};
    const auto word = std::find_if(text.rbegin(), text.rend(), std::not_fn(is_alphanumeric)).base();
    return text.ends_with("_t") || std::ranges::count(types, std::string_view(word, text.end())) != 0;
}

// Whether a run of one sign, between these two texts, is C's and not Markdown's.
bool is_literal_run(std::string_view earlier, std::string_view run, std::string_view after) {
    const char before = earlier.empty() ? ' ' : earlier.back();
    const char next = after.empty() ? ' ' : after.front();
    if (run.front() == '&') return true;
    if (run.front() == '_') return run.size() > 1;
    if (run.front() == '<')
        return run.size() > 1 || !(after.starts_with("http://") || after.starts_with("https://") || before == '(');
    if (run.size() > 1) return is_alphanumeric(before) && is_alphanumeric(next);
    if (ends_in_type(earlier)) return true;
    return (is_alphanumeric(before) || before == ')' || before == ']') && (is_alphanumeric(next) || next == '(');
}

}  // namespace

ShieldedText::ShieldedText(std::string_view written, Form form) {
    const std::string guarded = with_guarded_lines(written, form);
    for (std::string_view rest = guarded; !rest.empty();) {
        const char first = rest.front();
        std::size_t length = first == '$' ? formula_length(rest) : 0;
        if (length > 0) {
            text_ += formula_edge + std::to_string(formulas_.size()) + formula_edge;
            formulas_.emplace_back(rest.substr(0, length));
        } else if (shielded_signs.find(first) != std::string_view::npos) {
            length = std::min(rest.find_first_not_of(first), rest.size());
            text_.append(length,
                         is_literal_run(text_, rest.substr(0, length), rest.substr(length)) ? stand_in(first) : first);
        } else {
            length = std::min<std::size_t>(first == '\\' ? 2 : 1, rest.size());
            text_ += rest.substr(0, length);
        }
        rest.remove_prefix(length);
    }
}

std::vector<Inline> ShieldedText::inlines(std::string_view piece) const {
    std::vector<Inline> parts;
    bool is_number = false;
    for (const std::string_view between : split(piece, std::string_view(&formula_edge, 1))) {
        const std::size_t number =
            is_number ? number_in<std::size_t>(between).value_or(formulas_.size()) : formulas_.size();
        is_number = !is_number;
        if (number < formulas_.size()) {
            parts.push_back({.kind = Inline::Kind::formula, .text = formulas_[number]});
            continue;
        }
        std::string& words = parts.emplace_back().text;
        for (const char letter : between) {
            const auto code = static_cast<u8>(letter);
            if (code >= 1 && code <= shielded_signs.size()) words += shielded_signs[code - 1U];
            if (code >= ' ' || letter == '\n' || letter == '\t') words += letter;
        }
    }
    return parts;
}

std::string ShieldedText::restored(std::string_view piece) const {
    std::string written;
    for (const Inline& part : inlines(piece)) written += part.text;
    return written;
}

}  // namespace warpchalk::markdown
