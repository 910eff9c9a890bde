#include "scenarios/course/glossary.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk {
namespace {

constexpr s64 newest_glossary_format = 1;

bool is_in_word(std::string_view small, std::size_t at) {
    if (at >= small.size()) return false;
    const char letter = small[at];
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
}

// The length of the form, or of its plural, if the text starts with that as whole words; else 0.
std::size_t length_as_words(std::string_view small, const std::string& form) {
    for (const char* ending : {"", "s", "es"}) {
        const std::string spelt = form + ending;
        if (small.starts_with(spelt) && !is_in_word(small, spelt.size())) return spelt.size();
    }
    return 0;
}

std::vector<std::string> read_word_list(const TomlNode& table, std::string_view key) {
    std::vector<std::string> words;
    const TomlNode* list = table.find(key);
    if (list == nullptr) return words;
    for (const TomlNode& item : list->as_list()) {
        if (item.as_text().empty()) item.expected("a word");
        words.push_back(item.text);
    }
    return words;
}

Term read_term(const TomlNode& table) {
    table.allow_keys({"name", "text", "also", "lesson", "see", "within"});
    if (table.require("name").as_text().empty()) table.require("name").expected("a word");
    return {table.require("name").text,    as_paragraphs(table.require("text").as_text()),
            read_word_list(table, "also"), table.text_or("lesson"),
            read_word_list(table, "see"),  read_word_list(table, "within")};
}

}  // namespace

void Glossary::read(const SourceFile& file) {
    const TomlNode document = parse_toml(file);
    document.refuse_newer_format(newest_glossary_format, "glossary");
    document.allow_keys({"format", "term"});
    Glossary extended = *this;
    for (const TomlNode& table : document.tables("term")) {
        Term term = read_term(table);
        if (const Term* old = extended.find(term.name))
            extended.terms_.erase(extended.terms_.begin() + (old - extended.terms_.data()));
        extended.terms_.push_back(std::move(term));
    }
    for (const TomlNode& table : document.tables("term")) {
        for (const std::string& name : read_word_list(table, "see")) {
            if (extended.find(name) == nullptr) table.require("see").fail(fmt::format("there is no term '{}'", name));
        }
    }
    std::ranges::sort(extended.terms_, {}, [](const Term& term) { return lower_case(term.name); });
    *this = std::move(extended);
}

const Term* Glossary::find(std::string_view name) const {
    const auto found =
        std::ranges::find(terms_, lower_case(name), [](const Term& term) { return lower_case(term.name); });
    return found == terms_.end() ? nullptr : &*found;
}

std::vector<TermMention> Glossary::mentions(std::string_view text, std::string_view lesson) const {
    const std::string small = lower_case(text);
    std::vector<std::pair<std::string, const Term*>> forms;
    for (const Term& term : terms_) {
        if (!term.within.empty() && std::ranges::count(term.within, lesson) == 0) continue;
        forms.emplace_back(lower_case(term.name), &term);
        for (const std::string& form : term.forms) forms.emplace_back(lower_case(form), &term);
    }
    std::erase_if(forms, [&](const auto& form) { return small.find(form.first) == std::string::npos; });
    std::vector<TermMention> found;
    for (std::size_t at = 0; at < small.size(); ++at) {
        if (at > 0 && is_in_word(small, at - 1)) continue;
        TermMention longest{at, at};
        for (const auto& [form, term] : forms) {
            const std::size_t end = at + length_as_words(std::string_view(small).substr(at), form);
            if (end > longest.end) longest = {at, end, term};
        }
        if (longest.term == nullptr) continue;
        found.push_back(longest);
        at = longest.end;
    }
    return found;
}

Glossary load_glossary(std::vector<std::string>& problems) {
    std::vector<std::string> folders = own_folders();
    folders.insert(folders.begin(), lessons_folder());
    Glossary glossary;
    for (const std::string& folder : folders) {
        const std::string path = folder + "/glossary.toml";
        try {
            if (path_exists(path)) glossary.read({path, path, read_text_file(path)});
        } catch (const std::runtime_error& error) {
            problems.emplace_back(error.what());
        }
    }
    return glossary;
}

}  // namespace warpchalk
