// What the pages of marks share. No text reaches a page but through these.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

// On one line, for an element or a quoted attribute.
std::string html_text(std::string_view text);
// A block that keeps its lines.
std::string html_lines(std::string_view text);
// The line of the solution at which a criterion failed, with its number; empty if there is none to show.
std::string html_quote(const Exercise& exercise, const CriterionMark& mark, Audience audience);

// The markup with its style, which touches nothing outside it.
std::string html_sheet(std::string_view markup, std::string_view own_style);
// A page of that sheet alone. It runs no script, and loads nothing.
std::string html_document(std::string_view title, std::string_view sheet);

}  // namespace warpchalk::grading
