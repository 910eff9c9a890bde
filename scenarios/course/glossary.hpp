// The words of the trade, each defined once, and where a page uses them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/source.hpp"

namespace warpchalk {

struct Term {
    std::string name;
    std::string definition;
    std::vector<std::string> forms;   // Other ways to write it. Plurals need not be listed.
    std::string lesson;               // The one that teaches it; may be empty.
    std::vector<std::string> see;     // Related terms.
    std::vector<std::string> within;  // For an everyday word: the lessons in which it is a term. Empty for all.
};

struct TermMention {
    std::size_t begin = 0;  // In bytes.
    std::size_t end = 0;
    const Term* term = nullptr;
};

class Glossary {
public:
    // Adds the terms of a glossary.toml. One that is here already gives way. Throws SourceError, and Unsupported for a
    // newer format.
    void read(const SourceFile& file);

    // By name, whatever its case.
    const std::vector<Term>& terms() const { return terms_; }
    const Term* find(std::string_view name) const;
    // Whole words only, in the text's order. Where terms overlap, the longer counts.
    std::vector<TermMention> mentions(std::string_view text, std::string_view lesson) const;

private:
    std::vector<Term> terms_;
};

// The shipped glossary.toml, and then any in the user's own folders. One that cannot be read is named in `problems`.
Glossary load_glossary(std::vector<std::string>& problems);

}  // namespace warpchalk
