#include "sim/source/device_part.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/source/directives.hpp"
#include "sim/source/outline.hpp"

namespace warpchalk::inspect {
namespace {

using Words = std::set<std::string_view>;

template <class Range>
bool has_any_of(const Range& words, const Words& wanted) {
    return std::ranges::any_of(words, [&](std::string_view word) { return wanted.contains(word); });
}

bool is_type_definition(const OuterDeclaration& declaration) {
    return !declaration.is_function && has_any_of(declaration.outer_words, {"struct", "class", "union"});
}

// NVRTC has no C++ library, so these have other types or overloads there: pow(float, int) stays a float.
constexpr std::string_view words_that_differ =
    " pow fmin fmax fmod fdim fma atan2 hypot copysign remainder remquo nextafter isnan isinf isfinite signbit int64_t "
    "uint64_t intptr_t uintptr_t intmax_t uintmax_t INT64_MIN INT64_MAX UINT64_MAX INT64_C UINT64_C __COUNTER__ ";

bool is_condition(Tokens directive) {
    const std::string_view word = directive_word(directive.front().text);
    return word.starts_with("if") || word.starts_with("elif");
}

// `#ifndef X`, and then `#define X` with no value.
bool is_include_guard(Tokens first, Tokens second) {
    return first.size() == 2 && second.size() == 2 && directive_word(first[0].text) == "ifndef" &&
           directive_word(second[0].text) == "define" && first[1].text == second[1].text;
}

// A condition may test a macro of a host header or of the host compiler, and NVRTC has neither.
bool directives_are_faithful(const std::vector<std::vector<Token>>& directives, const Names& settled) {
    const auto is_unsettled = [&](const Token& token) {
        return token.kind != TokenKind::number && token.kind != TokenKind::punctuation &&
               !settled.contains(token.text) && !is_among(token.text, " defined __CUDACC__ __CUDA_ARCH__ ");
    };
    for (std::size_t i = 0; i < directives.size(); ++i) {
        const Tokens directive = directives[i];
        // NVRTC has defined `assert` by then.
        if (directive.size() > 1 && directive[1].text == "NDEBUG") return false;
        const bool is_guard = i + 1 < directives.size() && is_include_guard(directive, directives[i + 1]);
        if (is_condition(directive) && !is_guard && std::ranges::any_of(directive.subspan(1), is_unsettled))
            return false;
    }
    return true;
}

// Turns `part`, which is a view of `text`, into spaces. Line ends stay, as do the backslashes that join lines.
void blank_out(std::string& text, std::string_view part) {
    const auto begin = static_cast<std::size_t>(part.data() - text.data());
    for (std::size_t i = begin; i < begin + part.size(); ++i)
        if (text[i] != '\n' && text.compare(i, 2, "\\\n") != 0) text[i] = ' ';
}

class DeviceCodeKeeper {
public:
    explicit DeviceCodeKeeper(std::vector<std::string>& texts) : texts_(texts) {
        for (const std::string& text : texts) sources_.push_back(split_directives(text));
        for (std::size_t file = 0; file < texts.size(); ++file) {
            for (OuterDeclaration& declaration : declarations_in(sources_[file].code))
                parts_.push_back({std::move(declaration), file});
            for (const std::vector<Token>& directive : sources_[file].directives) note_macro(directive);
        }
        find_marking_macros();
    }

    DevicePart keep(const Names& settled_macros) && {
        choose();
        for (const Part& part : parts_) {
            if (part.kept) continue;
            result_.host_names.insert(part.declaration.names.begin(), part.declaration.names.end());
            if (could_matter(part.declaration)) result_.is_faithful = false;
        }
        for (const SplitSource& source : sources_)
            if (!directives_are_faithful(source.directives, settled_macros)) result_.is_faithful = false;
        // A pasted word may be anything.
        for (const std::string_view word : named_)
            if (word.starts_with('#') || is_among(word, words_that_differ)) result_.is_faithful = false;
        for (const Part& part : parts_) plan(part.declaration, part.file, part.kept);
        for (const auto& [file, text] : blanks_) blank_out(texts_[file], text);
        for (const auto& [file, offset] : promotions_) texts_[file].insert(offset, "__host__ __device__ ");
        return std::move(result_);
    }

    Names undefined_names() const {
        Names names;
        for (const Part& part : parts_) {
            const OuterDeclaration& declaration = part.declaration;
            if (is_marked(declaration) && !declaration.is_definition() &&
                !declaration.outer_words.contains("__shared__"))
                names.insert(declaration.names.begin(), declaration.names.end());
        }
        for (const Part& part : parts_) {
            for (const std::string_view name : part.declaration.names)
                if (part.declaration.is_definition()) names.erase(std::string(name));
        }
        return names;
    }

private:
    struct Part {
        OuterDeclaration declaration;
        std::size_t file = 0;
        bool kept = false;
    };

    void note_macro(Tokens directive) {
        if (directive.size() < 2 || directive_word(directive.front().text) != "define") return;
        for (const Token& token : directive.subspan(2)) macros_[directive[1].text].push_back(token.text);
    }

    // `#define HOST_DEVICE __host__ __device__`
    void find_marking_macros() {
        for (std::size_t known = 0; known != markers_.size();) {
            known = markers_.size();
            for (const auto& [name, words] : macros_)
                if (has_any_of(words, markers_)) markers_.insert(name);
        }
    }

    bool is_marked(const OuterDeclaration& declaration) const { return has_any_of(declaration.outer_words, markers_); }

    bool is_always_kept(const OuterDeclaration& declaration) const {
        const Words& words = declaration.outer_words;
        if (words.contains("using") && words.contains("namespace"))
            return !words.contains("chrono") && !words.contains("thrust");
        // The compiler must report a stray or missing brace near device code, or the kernel would lose its end unseen.
        if (declaration.is_broken)
            return declaration.tokens.back().text == "}" ||
                   std::ranges::any_of(declaration.tokens,
                                       [&](const Token& token) { return markers_.contains(token.text); });
        return is_marked(declaration);
    }

    static bool device_code_may_name(const OuterDeclaration& declaration) {
        if (declaration.is_function) return declaration.outer_words.contains("constexpr");
        return has_any_of(declaration.outer_words,
                          {"const", "constexpr", "typedef", "using", "namespace", "struct", "class", "union", "enum"});
    }

    // Of one that is left out. Overloads, specialisations and operators are used without being named.
    bool could_matter(const OuterDeclaration& declaration) const {
        const auto is_macro = [&](std::string_view word) { return macros_.contains(word); };
        return declaration.is_broken || declaration.names.empty() || has_any_of(declaration.names, named_) ||
               declaration.outer_words.contains("operator") || std::ranges::any_of(declaration.outer_words, is_macro) ||
               (declaration.is_template && device_code_may_name(declaration));
    }

    void choose() {
        std::multimap<std::string_view, Part*> by_name;
        for (Part& part : parts_) {
            if (is_always_kept(part.declaration)) {
                take(part);
            } else if (device_code_may_name(part.declaration)) {
                for (const std::string_view name : part.declaration.names) by_name.emplace(name, &part);
            }
        }
        while (!wanted_.empty()) {
            const std::string_view word = wanted_.back();
            wanted_.pop_back();
            if (!named_.insert(word).second) continue;
            if (const auto macro = macros_.find(word); macro != macros_.end())
                wanted_.insert(wanted_.end(), macro->second.begin(), macro->second.end());
            for (auto [named, end] = by_name.equal_range(word); named != end; ++named) take(*named->second);
        }
    }

    void take(Part& part) {
        if (std::exchange(part.kept, true)) return;
        for (const Token& token : part.declaration.tokens) wanted_.push_back(token.text);
    }

    void plan(const OuterDeclaration& declaration, std::size_t file, bool kept) {
        if (!kept) return leave_out(declaration.tokens, file);
        if (is_type_definition(declaration)) {
            for (const OuterDeclaration& member : declarations_in(declaration.body)) {
                const bool is_host_method = member.is_function && !is_marked(member) &&
                                            !has_any_of(member.outer_words, {"constexpr", "default", "delete"});
                if (member.is_function) plan(member, file, !is_host_method);
                if (is_host_method) result_.is_faithful = false;
            }
        }
        if (!declaration.is_function || is_marked(declaration)) return;
        const auto word = std::ranges::find(declaration.tokens, "constexpr", &Token::text);
        if (word != declaration.tokens.end()) promotions_.emplace(file, word->text.data() - texts_[file].data());
    }

    void leave_out(Tokens tokens, std::size_t file) {
        // A member's `public:` is for the members after it too.
        while (tokens.size() > 2 && tokens[1].text == ":") tokens = tokens.subspan(2);
        for (const Token& token : tokens) blanks_.emplace_back(file, token.text);
        const auto& directives = sources_[file].directives;
        const auto line_of = [](const std::vector<Token>& directive) { return directive.front().line; };
        for (auto within = std::ranges::upper_bound(directives, tokens.front().line, {}, line_of);
             within != directives.end() && line_of(*within) < tokens.back().line; ++within) {
            if (directive_word(within->front().text) != "pragma") continue;
            for (const Token& token : *within) blanks_.emplace_back(file, token.text);
        }
    }

    std::vector<std::string>& texts_;
    std::vector<SplitSource> sources_;
    std::vector<Part> parts_;
    std::map<std::string_view, std::vector<std::string_view>> macros_;
    Words markers_{"__global__", "__device__", "__constant__", "__managed__", "__shared__"};
    std::vector<std::string_view> wanted_;
    Words named_;  // By what is kept, and by its macros.
    DevicePart result_;
    std::vector<std::pair<std::size_t, std::string_view>> blanks_;
    // nvcc evaluates a plain constexpr function for device code, where NVRTC refuses it. The last comes first.
    std::set<std::pair<std::size_t, std::size_t>, std::greater<>> promotions_;
};

}  // namespace

DevicePart keep_device_code(std::vector<std::string>& texts, const Names& settled_macros) {
    return DeviceCodeKeeper(texts).keep(settled_macros);
}

Names undefined_device_names(std::vector<std::string> texts) {
    return DeviceCodeKeeper(texts).undefined_names();
}

Names macros_defined_in(std::string_view text) {
    Names names;
    for (const std::vector<Token>& directive : split_directives(text).directives)
        if (directive.size() > 1 && directive_word(directive.front().text) == "define")
            names.emplace(directive[1].text);
    return names;
}

bool defines_any_of(std::string_view text, const Names& names) {
    const SplitSource source = split_directives(text);
    const auto is_wanted = [&](std::string_view name) { return names.contains(name); };
    return std::ranges::any_of(declarations_in(source.code), [&](const OuterDeclaration& declaration) {
        return declaration.is_definition() && std::ranges::any_of(declaration.names, is_wanted);
    });
}

bool defines_kernel(std::string_view text, std::string_view name) {
    const SplitSource source = split_directives(text);
    return std::ranges::any_of(declarations_in(source.code), [&](const OuterDeclaration& declaration) {
        return declaration.outer_words.contains("__global__") && declaration.outer_words.contains(name) &&
               declaration.is_definition();
    });
}

}  // namespace warpchalk::inspect
