#include "scenarios/grading/submission/device_part.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "scenarios/grading/submission/declarations.hpp"

namespace warpchalk::grading {
namespace {

using Words = std::set<std::string_view>;

template <class Range>
bool has_any_of(const Range& words, const Words& wanted) {
    return std::ranges::any_of(words, [&](std::string_view word) { return wanted.contains(word); });
}

bool is_type_definition(const Declaration& declaration) {
    return !declaration.is_function && has_any_of(declaration.outer_words, {"struct", "class", "union"});
}

class DeviceCodeKeeper {
public:
    explicit DeviceCodeKeeper(std::vector<std::string>& texts) : texts_(texts) {
        for (const std::string& text : texts) sources_.push_back(split_directives(text));
        for (std::size_t file = 0; file < texts.size(); ++file) {
            for (Declaration& declaration : declarations_in(sources_[file].code))
                parts_.push_back({std::move(declaration), file});
            for (const std::vector<inspect::Token>& directive : sources_[file].directives) note_macro(directive);
        }
    }

    std::set<std::string, std::less<>> keep() && {
        find_marking_macros();
        choose();
        std::set<std::string, std::less<>> left_out;
        for (const Part& part : parts_) {
            if (!part.kept) left_out.insert(part.declaration.names.begin(), part.declaration.names.end());
        }
        for (const Part& part : parts_) plan(part.declaration, part.file, part.kept);
        for (const auto& [file, text] : blanks_) blank_out(texts_[file], text);
        for (const auto& [file, offset] : promotions_) texts_[file].insert(offset, "__host__ __device__ ");
        return left_out;
    }

private:
    struct Part {
        Declaration declaration;
        std::size_t file = 0;
        bool kept = false;
    };

    void note_macro(Tokens directive) {
        if (directive.size() < 2 || directive_word(directive.front()) != "define") return;
        for (const inspect::Token& token : directive.subspan(2)) macros_[directive[1].text].push_back(token.text);
    }

    // `#define HOST_DEVICE __host__ __device__`
    void find_marking_macros() {
        for (std::size_t known = 0; known != markers_.size();) {
            known = markers_.size();
            for (const auto& [name, words] : macros_)
                if (has_any_of(words, markers_)) markers_.insert(name);
        }
    }

    bool is_marked(const Declaration& declaration) const { return has_any_of(declaration.outer_words, markers_); }

    bool is_always_kept(const Declaration& declaration) const {
        const Words& words = declaration.outer_words;
        if (words.contains("using") && words.contains("namespace"))
            return !words.contains("chrono") && !words.contains("thrust");
        // The compiler must report a stray or missing brace near device code, or the kernel would lose its end unseen.
        if (declaration.is_broken)
            return declaration.tokens.back().text == "}" ||
                   std::ranges::any_of(declaration.tokens,
                                       [&](const inspect::Token& token) { return markers_.contains(token.text); });
        return is_marked(declaration);
    }

    static bool device_code_may_name(const Declaration& declaration) {
        if (declaration.is_function) return declaration.outer_words.contains("constexpr");
        return has_any_of(declaration.outer_words,
                          {"const", "constexpr", "typedef", "using", "namespace", "struct", "class", "union", "enum"});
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
        for (Words seen; !wanted_.empty();) {
            const std::string_view word = wanted_.back();
            wanted_.pop_back();
            if (!seen.insert(word).second) continue;
            if (const auto macro = macros_.find(word); macro != macros_.end())
                wanted_.insert(wanted_.end(), macro->second.begin(), macro->second.end());
            for (auto [named, end] = by_name.equal_range(word); named != end; ++named) take(*named->second);
        }
    }

    void take(Part& part) {
        if (std::exchange(part.kept, true)) return;
        for (const inspect::Token& token : part.declaration.tokens) wanted_.push_back(token.text);
    }

    void plan(const Declaration& declaration, std::size_t file, bool kept) {
        if (!kept) return leave_out(declaration.tokens, file);
        if (is_type_definition(declaration)) {
            for (const Declaration& member : declarations_in(declaration.body)) {
                const bool is_host_method = member.is_function && !is_marked(member) &&
                                            !has_any_of(member.outer_words, {"constexpr", "default", "delete"});
                if (member.is_function) plan(member, file, !is_host_method);
            }
        }
        if (!declaration.is_function || is_marked(declaration)) return;
        const auto word = std::ranges::find(declaration.tokens, "constexpr", &inspect::Token::text);
        if (word != declaration.tokens.end()) promotions_.emplace(file, word->text.data() - texts_[file].data());
    }

    void leave_out(Tokens tokens, std::size_t file) {
        // A member's `public:` is for the members after it too.
        while (tokens.size() > 2 && tokens[1].text == ":") tokens = tokens.subspan(2);
        for (const inspect::Token& token : tokens) blanks_.emplace_back(file, token.text);
        const auto& directives = sources_[file].directives;
        const auto line_of = [](const std::vector<inspect::Token>& directive) { return directive.front().line; };
        for (auto within = std::ranges::upper_bound(directives, tokens.front().line, {}, line_of);
             within != directives.end() && line_of(*within) < tokens.back().line; ++within) {
            if (directive_word(within->front()) != "pragma") continue;
            for (const inspect::Token& token : *within) blanks_.emplace_back(file, token.text);
        }
    }

    std::vector<std::string>& texts_;
    std::vector<SplitSource> sources_;
    std::vector<Part> parts_;
    std::map<std::string_view, std::vector<std::string_view>> macros_;
    Words markers_{"__global__", "__device__", "__constant__", "__managed__", "__shared__"};
    std::vector<std::string_view> wanted_;
    std::vector<std::pair<std::size_t, std::string_view>> blanks_;
    // nvcc evaluates a plain constexpr function for device code, where NVRTC refuses it. The last comes first.
    std::set<std::pair<std::size_t, std::size_t>, std::greater<>> promotions_;
};

}  // namespace

std::set<std::string, std::less<>> keep_device_code(std::vector<std::string>& texts) {
    return DeviceCodeKeeper(texts).keep();
}

bool defines_kernel(std::string_view text, std::string_view name) {
    const SplitSource source = split_directives(text);
    return std::ranges::any_of(declarations_in(source.code), [&](const Declaration& declaration) {
        return declaration.outer_words.contains("__global__") && declaration.outer_words.contains(name) &&
               (declaration.is_broken || declaration.tokens.back().text != ";" || !declaration.body.empty());
    });
}

void blank_out(std::string& text, std::string_view part) {
    const auto begin = static_cast<std::size_t>(part.data() - text.data());
    for (std::size_t i = begin; i < begin + part.size(); ++i)
        if (text[i] != '\n' && text.compare(i, 2, "\\\n") != 0) text[i] = ' ';
}

}  // namespace warpchalk::grading
