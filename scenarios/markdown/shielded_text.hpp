// Prose about CUDA is full of what Markdown takes for marks: __shared__, a*b*c, <<<1, 2>>>. These, and formulas, are
// swapped for control characters while cmark-gfm reads the text. Since "<" and "&" are among them, it sees no HTML.
#pragma once

#include "scenarios/markdown/document.hpp"

namespace warpchalk::markdown {

class ShieldedText {
public:
    ShieldedText(std::string_view written, Form form);

    const std::string& text() const { return text_; }
    // Each takes a piece of `text`. The first gives it as it was written.
    std::string restored(std::string_view piece) const;
    // Its words and its formulas, which are not yet read.
    std::vector<Inline> inlines(std::string_view piece) const;

private:
    std::string text_;
    std::vector<std::string> formulas_;  // With their dollars.
};

}  // namespace warpchalk::markdown
