// `#define`s, and their expansion.
#pragma once

#include <map>
#include <span>

#include "sim/source/c_preprocessor.hpp"

namespace warpchalk::inspect {

using CodeTokens = std::vector<CodeToken>;

class MacroTable {
public:
    explicit MacroTable(std::deque<std::string>& store) : store_(store) {}

    // `line` is what follows `#define`.
    void define(std::span<const CodeToken> line);
    void undefine(std::string_view name) { macros_.erase(name); }
    bool has(std::string_view name) const { return macros_.contains(name); }
    void expand(std::span<const CodeToken> tokens, CodeTokens& out, u32 depth = 0);

private:
    struct Macro {
        bool has_parameters = false;
        bool variadic = false;
        bool active = false;
        std::vector<std::string_view> parameters;
        CodeTokens body;
    };

    // Returns how many tokens the use takes up; 0 if it is none.
    std::size_t expand_use(Macro& macro, std::span<const CodeToken> tokens, CodeTokens& out, u32 depth);
    CodeTokens substitute(const Macro& macro, const CodeToken& use,
                          const std::vector<std::span<const CodeToken>>& arguments, u32 depth);
    void paste(CodeToken& left, const CodeToken& right);

    std::deque<std::string>& store_;
    std::map<std::string_view, Macro> macros_;
    u32 expansions_ = 0;
    s64 tokens_left_ = 1'000'000;
};

}  // namespace warpchalk::inspect
