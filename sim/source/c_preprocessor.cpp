#include "sim/source/c_preprocessor.hpp"

#include <algorithm>
#include <set>

#include "sim/source/directives.hpp"
#include "sim/source/evaluator.hpp"
#include "sim/source/macro_table.hpp"

namespace warpchalk::inspect {
namespace {

constexpr std::string_view predefined_macros =
    "#define __CUDACC__ 1\n#define __CUDA_ARCH__ 900\n#define NULL nullptr\n#define INT_MAX 2147483647\n"
    "#define INT_MIN (-2147483647 - 1)\n#define UINT_MAX 4294967295u\n#define FLT_MAX 3.40282347e38f\n";

class Preprocessor {
public:
    Preprocessor(const Sources& sources, std::vector<bool>& seen, std::deque<std::string>& store)
        : sources_(sources), seen_(seen), store_(store), macros_(store) {}

    CodeTokens run(u32 file) {
        read(store_.emplace_back(std::string(predefined_macros) + define_lines(sources_[file].defines)), file);
        include(file);
        return std::move(out_);
    }

private:
    enum class Truth : u8 { no, maybe, yes };
    struct Branch {
        Truth live = Truth::yes;
        Truth taken = Truth::no;  // Whether this branch or an earlier one held.
    };

    void include(u32 file) {
        if (!included_.insert(file).second || included_.size() > 256) return;
        seen_[file] = true;
        const std::vector<Branch> outer = branches_;
        read(sources_[file].text, file);
        branches_ = outer;
    }

    Truth live() const { return branches_.empty() ? Truth::yes : branches_.back().live; }

    void read(std::string_view text, u32 file) {
        CodeTokens run;
        const auto flush = [&] {
            if (!run.empty() && run[0].kind == TokenKind::directive) {
                apply_directive(run);
            } else if (live() != Truth::no) {
                macros_.expand(run, out_);
            }
            run.clear();
        };
        for (const Token& token : code_tokens(text)) {
            if (token.starts_line && (token.in_directive || (!run.empty() && run[0].kind == TokenKind::directive)))
                flush();
            run.push_back({.kind = token.kind,
                           .text = token.text,
                           .spaced = token.spaced,
                           .file = file,
                           .begin = {token.line, token.column},
                           .end = {token.line, token.column + static_cast<u32>(token.text.size())}});
        }
        flush();
    }

    void apply_directive(std::span<const CodeToken> line) {
        const std::string_view word = directive_word(line[0].text);
        line = line.subspan(1);
        if (word.starts_with("if")) branches_.emplace_back();
        if (word == "endif" && !branches_.empty()) return branches_.pop_back();
        if (word.starts_with("if") || word == "elif" || word == "else") return choose_branch(word, line);
        if (live() == Truth::no || line.empty()) return;
        if (word == "include") return include_named(line[0].text);
        if (word != "define" && word != "undef") return;
        macros_.undefine(line[0].text);
        unsettled_.erase(line[0].text);
        if (live() == Truth::maybe) unsettled_.insert(line[0].text);
        if (live() == Truth::yes && word == "define") macros_.define(line);
    }

    void choose_branch(std::string_view word, std::span<const CodeToken> line) {
        if (branches_.empty()) return;
        Truth holds = Truth::yes;
        if (word == "if" || word == "elif") holds = evaluate(line);
        if (word == "ifdef" || word == "ifndef") holds = line.empty() ? Truth::maybe : is_defined(line[0].text);
        if (word == "ifndef") holds = opposite(holds);
        Branch& branch = branches_.back();
        const Truth outer = branches_.size() > 1 ? branches_[branches_.size() - 2].live : Truth::yes;
        branch.live = std::min({outer, holds, opposite(branch.taken)});
        branch.taken = std::max(branch.taken, holds);
    }

    static Truth opposite(Truth truth) { return static_cast<Truth>(2 - static_cast<u8>(truth)); }

    Truth is_defined(std::string_view name) const {
        if (macros_.has(name)) return Truth::yes;
        const bool reserved = name.starts_with('_') || name.starts_with("CUDA");
        const bool include_guard =
            name.find("_H") != std::string_view::npos || name.find("_CUH") != std::string_view::npos;
        return unsettled_.contains(name) || (reserved && !include_guard) ? Truth::maybe : Truth::no;
    }

    Truth evaluate(std::span<const CodeToken> line) {
        const auto settle = [](CodeToken& token, Truth truth) {
            if (truth != Truth::maybe) token = {.kind = TokenKind::number, .text = truth == Truth::yes ? "1" : "0"};
        };
        CodeTokens tested;
        for (std::size_t at = 0; at < line.size(); ++at) {
            tested.push_back(line[at]);
            if (line[at].text != "defined" || at + 1 == line.size()) continue;
            ++at;
            const bool bracketed = line[at].text == "(" && at + 2 < line.size();
            tested.back().text = "__unknown";
            settle(tested.back(), is_defined(line[bracketed ? at + 1 : at].text));
            if (bracketed) at += 2;
        }
        CodeTokens expanded;
        macros_.expand(tested, expanded);
        for (CodeToken& token : expanded)
            if (token.is_name()) settle(token, is_defined(token.text) == Truth::no ? Truth::no : Truth::maybe);
        const std::optional<bool> truth = constant_truth(std::move(expanded));
        return !truth ? Truth::maybe : *truth ? Truth::yes : Truth::no;
    }

    void include_named(std::string_view quoted) {
        if (quoted.size() < 3 || !quoted.starts_with('"')) return;
        const auto base = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
        for (u32 file = 0; file < sources_.size(); ++file)
            if (base(sources_[file].path) == base(quoted.substr(1, quoted.size() - 2))) return include(file);
    }

    const Sources& sources_;
    std::vector<bool>& seen_;
    std::deque<std::string>& store_;
    MacroTable macros_;
    std::set<std::string_view> unsettled_;  // Defined or undefined under an `#if` that could not be settled.
    std::set<u32> included_;
    std::vector<Branch> branches_;
    CodeTokens out_;
};

}  // namespace

std::vector<CodeToken> preprocess(const Sources& sources, u32 file, std::vector<bool>& seen,
                                  std::deque<std::string>& store) {
    return Preprocessor(sources, seen, store).run(file);
}

}  // namespace warpchalk::inspect
