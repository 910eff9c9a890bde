#include "scenarios/grading/submission/confinement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "cuda/toolchain/nvrtc/device_headers.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/pasted_characters.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/source/c_lexer.hpp"
#include "sim/source/directives.hpp"

namespace warpchalk::grading {
namespace {

using inspect::after_spaces;
using inspect::included_header;
using WordsUsed = std::set<std::string, std::less<>>;

constexpr std::string_view harmless_directives = " define undef if ifdef ifndef elif else endif pragma error warning ";
constexpr std::array<std::string_view, 3> asm_words{"asm", "__asm", "__asm__"};
constexpr const char* asm_refusal = "this exercise does not allow inline PTX";
constexpr std::string_view word_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find_first_not_of(word_characters));
}

std::string directive_problem(std::string_view text) {
    text = after_spaces(text);
    if (!text.starts_with('#') && !text.starts_with("%:")) return "";
    text = after_spaces(text.substr(text.front() == '#' ? 1 : 2));
    const std::string_view word = first_word(text);
    if (text.empty() || inspect::is_among(word, harmless_directives)) return "";
    if (word == "include") return R"(an #include must name its file plainly, as in #include "helpers.cuh")";
    return fmt::format("the directive #{} is not allowed in a solution", word);
}

std::string line_problem(std::string_view line) {
    if (line.find("?\?=") != std::string_view::npos || line.find("?\?/") != std::string_view::npos)
        return "trigraphs are not allowed in a solution";
    std::string problem = directive_problem(line);
    for (std::size_t at = 0; problem.empty() && (at = line.find("*/", at)) != std::string_view::npos; at += 2)
        problem = directive_problem(line.substr(at + 2));
    return problem;
}

void gather_words(std::string_view line, WordsUsed& words) {
    for (std::size_t at = 0; (at = line.find_first_of(word_characters, at)) != std::string_view::npos;)
        at += words.emplace(first_word(line.substr(at))).first->size();
}

// Whether `##` could make the word of these.
bool can_be_pasted(std::string_view word, const WordsUsed& pieces) {
    for (std::size_t length = 1; length <= word.size(); ++length)
        if (pieces.contains(word.substr(0, length)) && can_be_pasted(word.substr(length), pieces)) return true;
    return word.empty();
}

// `, ##__VA_ARGS__` pastes nothing.
bool pastes_words(std::string_view line) {
    for (std::size_t at = 1; (at = line.find("##", at)) != std::string_view::npos; at += 2)
        if (line[std::min(line.find_last_not_of(" \t", at - 1), at)] != ',') return true;
    return line.find("%:%:") != std::string_view::npos;
}

std::string word_problem(const WordsUsed& words, bool allows_inline_ptx) {
    for (const std::string_view word : {"__has_include", "__has_include_next", "__has_embed"})
        if (can_be_pasted(word, words)) return fmt::format("{} is not allowed in a solution", word);
    const auto is_used = [&](std::string_view word) { return words.contains(word); };
    return !allows_inline_ptx && std::ranges::any_of(asm_words, is_used) ? asm_refusal : "";
}

// With those that end in a backslash joined to the next.
void for_each_line(const std::string& file, std::string_view text,
                   const std::function<void(const SourceLine&, const std::string&)>& visit) {
    for (u32 number = 1; !text.empty();) {
        const SourceLine where{file, number};
        std::string line;
        for (bool joins = true; joins; ++number) {
            const std::string_view part = take_line(text);
            const std::size_t last = part.find_last_not_of(" \t");
            joins = last != std::string_view::npos && part[last] == '\\';
            if (joins && last + 1 != part.size()) throw SourceError(where, "a backslash must be the last on its line");
            line += joins ? part.substr(0, last) : part;
        }
        visit(where, line);
    }
}

}  // namespace

std::string without_comments(std::string text) {
    std::ranges::replace_if(text, [](char c) { return static_cast<u8>(c) < ' ' && c != '\n' && c != '\t'; }, ' ');
    std::string plain;
    std::size_t copied = 0;
    for (const inspect::Token& token : inspect::c_tokens(text)) {
        if (token.kind != inspect::TokenKind::comment) continue;
        const auto begin = static_cast<std::size_t>(token.text.data() - text.data());
        plain.append(text, copied, begin - copied);
        for (const char letter : token.text) plain += letter != '\n' ? " " : token.in_directive ? "\\\n" : "\n";
        copied = begin + token.text.size();
    }
    return plain.append(text, copied);
}

std::string with_includes_resolved(std::string_view text, const IncludeResolver& resolve,
                                   std::set<std::string>& approved) {
    std::string rewritten;
    for (unsigned number = 1; !text.empty(); ++number) {
        const std::string_view line = take_line(text);
        if (const std::string_view name = included_header(line); !name.empty()) {
            if (const auto spelling = resolve(std::string(name.substr(1, name.size() - 2)), number))
                rewritten += *approved.insert("#include " + *spelling).first;
        } else {
            // Compilers differ on whether a backslash joins lines when spaces follow it.
            rewritten += line.substr(0, line.find_last_not_of(" \t") + 1);
        }
        rewritten += '\n';
    }
    return rewritten;
}

bool is_toolkit_header(const std::string& name) {
    return may_be_system_header(name) && is_device_header(name);
}

bool may_be_system_header(const std::string& name) {
    constexpr std::size_t longest = 200;
    const std::filesystem::path path(name);
    const bool is_plain = name.find_first_not_of(std::string(word_characters) + "/.+-") == std::string::npos;
    // Thrust includes files that macros name, and CUB includes Thrust. Either would do a student's work, too.
    const auto is_barred = [](const std::filesystem::path& part) {
        return part.empty() || part == "." || part == ".." || part == "thrust" || part == "cub";
    };
    return is_plain && !name.empty() && name.size() < longest && !path.is_absolute() &&
           std::ranges::none_of(path, is_barred);
}

void check_confined(const std::string& file, std::string_view text, const std::set<std::string>& approved,
                    bool allows_inline_ptx) {
    WordsUsed words;
    for_each_line(file, text, [&](const SourceLine& where, const std::string& line) {
        if (approved.contains(line)) return;
        gather_words(line, words);
        for (const std::string& problem : {line_problem(line), word_problem(words, allows_inline_ptx)}) {
            if (problem.empty()) continue;
            const std::string hint = pasted_character_hint(line);
            throw SourceError(where, hint.empty() ? problem : fmt::format("{}. {}", problem, hint));
        }
    });
}

void refuse_pasted_asm(const std::string& file, std::string_view text) {
    WordsUsed words;
    bool pastes = false;
    for_each_line(file, text, [&](const SourceLine& where, const std::string& line) {
        if (!included_header(line).empty()) return;
        gather_words(line, words);
        pastes = pastes || pastes_words(line);
        if (pastes && std::ranges::any_of(asm_words, [&](std::string_view word) { return can_be_pasted(word, words); }))
            throw SourceError(where, fmt::format("{}, and ## could spell 'asm' here", asm_refusal));
    });
}

void check_expanded_line(const SourceLine& where, std::string_view line, bool allows_inline_ptx) {
    WordsUsed words;
    gather_words(line, words);
    for (const std::string& problem : {directive_problem(line), word_problem(words, allows_inline_ptx)})
        if (!problem.empty()) throw SourceError(where, problem);
}

}  // namespace warpchalk::grading
