// The user's code as it is written: tokens, with no comments, and with macros not expanded.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "sim/base/source.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk::inspect {

// Consecutive tokens of a text, which must outlive it. Copies and parts are cheap.
// A phrase is code, such as "/= 2". A position that is not found is `size()`.
class Excerpt {
public:
    explicit Excerpt(std::string_view text = {});

    Tokens tokens() const { return tokens_; }
    std::size_t size() const { return tokens_.size(); }
    // A token with no text, outside it.
    Token operator[](std::size_t at) const { return at < size() ? tokens_[at] : Token{}; }
    // With one space wherever there are spaces, comments or line ends.
    std::string text() const;

    Excerpt part(std::size_t begin, std::size_t end = std::dynamic_extent) const;
    // Of the whole text, whichever part this is.
    Excerpt lines(u32 first, u32 last = ~u32{0}) const;
    // What the bracket at `open` holds.
    Excerpt within(std::size_t open) const { return part(open + 1, closing_bracket(tokens_, open)); }
    // Of a list with commas, such as a call's arguments.
    Excerpt item(std::size_t index) const;

    std::size_t find(std::string_view phrase, std::size_t from = 0) const;
    bool has(std::string_view phrase) const { return find(phrase) != size(); }
    // Of its last occurrence; 0 if there is none.
    u32 line_of(std::string_view phrase) const;
    // Whether any name has these letters in it.
    bool mentions(std::string_view letters) const;

private:
    std::shared_ptr<const std::vector<Token>> all_;
    Tokens tokens_;
};

// Splits each file into tokens once, when it is first asked about. The files must outlive it.
class SourceReader {
public:
    explicit SourceReader(const Sources& sources = {}) {
        for (const SourceFile& file : sources) add(file);
    }
    void add(const SourceFile& file) { files_.try_emplace(file.name, file.text, std::nullopt); }

    // The code on that line. Empty if there is no such file.
    Excerpt at(const SourceLine& where) const;

private:
    mutable std::map<std::string, std::pair<std::string_view, std::optional<Excerpt>>> files_;
};

// A source line without its indentation and its `//` comment.
std::string_view code_of(std::string_view line);

}  // namespace warpchalk::inspect
