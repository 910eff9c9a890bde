#include "sim/analysis/common/silencing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/nearest.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

constexpr std::string_view comment_marker = "warpchalk:";

struct IgnoreComment {
    u32 line = 0;
    std::vector<std::string_view> kinds;  // None if it does not have the form "ignore KIND, KIND".
};

std::string_view take_comment_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n,.:;(*"));
    text.remove_prefix(word.size());
    return word;
}

// Whatever follows the last kind is the writer's reason.
std::vector<std::string_view> kinds_to_ignore(std::string_view text) {
    std::vector<std::string_view> kinds;
    if (take_comment_word(text) != "ignore") return kinds;
    for (std::string_view kind = take_comment_word(text); !kind.empty(); kind = take_comment_word(text)) {
        kinds.push_back(kind);
        if (!text.starts_with(',')) break;
        text.remove_prefix(1);
    }
    return kinds;
}

std::vector<IgnoreComment> ignore_comments(const SourceFile& source) {
    std::vector<IgnoreComment> comments;
    if (source.text.find(comment_marker) == std::string::npos) return comments;
    for (const inspect::Token& token : inspect::c_tokens(source.text)) {
        if (token.kind != inspect::TokenKind::comment) continue;
        const std::size_t start = token.text.find_first_not_of("/* \t");
        if (start != std::string_view::npos && token.text.substr(start).starts_with(comment_marker))
            comments.push_back({token.line, kinds_to_ignore(token.text.substr(start + comment_marker.size()))});
    }
    return comments;
}

std::string unknown_kind_text(std::string_view kind) {
    std::vector<std::string> names;
    for (u8 known = 0; known <= static_cast<u8>(FindingKind::divergence); ++known)
        names.emplace_back(name_of(static_cast<FindingKind>(known)));
    return fmt::format("there is no kind of finding called '{}' to ignore. {}", kind, suggestion(kind, names));
}

}  // namespace

bool has_ignore_comment(const Sources& sources, const SourceLine& where, FindingKind kind) {
    const SourceFile* source = find_source(sources, where.file);
    if (source == nullptr || source->line(where.line).find(comment_marker) == std::string_view::npos) return false;
    return std::ranges::any_of(ignore_comments(*source), [&](const IgnoreComment& comment) {
        return comment.line == where.line && std::ranges::count(comment.kinds, name_of(kind)) != 0;
    });
}

std::vector<std::string> ignore_comment_mistakes(const Sources& sources) {
    std::vector<std::string> mistakes;
    for (const SourceFile& source : sources) {
        for (const IgnoreComment& comment : ignore_comments(source)) {
            const std::string place = fmt::format("{}:{}: ", source.name, comment.line);
            if (comment.kinds.empty())
                mistakes.push_back(place + "this comment silences nothing. Its form is `// warpchalk: ignore race`.");
            for (const std::string_view kind : comment.kinds)
                if (!finding_kind_named(kind)) mistakes.push_back(place + unknown_kind_text(kind));
        }
    }
    return mistakes;
}

}  // namespace warpchalk
