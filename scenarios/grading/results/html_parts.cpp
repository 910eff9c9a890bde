#include "scenarios/grading/results/html_parts.hpp"

#include <fmt/format.h>

#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* sheet_style = R"(
.sheet { --good: #007a5e; --bad: #b3122e; --part: #a86400; --ink: #0072b2; --faint: #535f72; --line: #d5dbe5;
  --shade: #f1f4f8; box-sizing: border-box; max-width: 66em; margin: 0 auto; padding: 1.5em 2em 3em; background: #fff;
  color: #141a22; font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; print-color-adjust: exact;
  -webkit-print-color-adjust: exact; }
.sheet h1 { margin: 0; font-size: 1.7em; }
.sheet h2 { margin: 1.8em 0 .5em; font-size: 1.25em; break-after: avoid; }
.sheet h3 { margin: 0; font-size: 1.05em; }
.sheet p { margin: .4em 0; }
.sheet a { color: var(--ink); }
.sheet pre { margin: .5em 0; padding: .45em .8em; border-radius: 5px; background: var(--shade); white-space: pre-wrap;
  font: 13.5px/1.45 ui-monospace, monospace; }
.sheet pre span { margin-right: 1em; user-select: none; }
.sheet .faint { color: var(--faint); }
.sheet .passed { color: var(--good); }
.sheet .failed, .sheet .refused { color: var(--bad); }
.sheet .part, .sheet .stopped { color: var(--part); }
@media (max-width: 600px) { .sheet { padding: 1em; } }
@media print { .sheet { max-width: none; padding: 0; font-size: 10pt; } .sheet pre { font-size: 9pt; }
  .sheet a { color: inherit; text-decoration: none; } }
)";

constexpr const char* sheet_frame = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="warpchalk">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<body style="margin: 0">
{}</html>
)";

}  // namespace

std::string html_text(std::string_view text) {
    return markup_text(printable(text));
}

std::string html_lines(std::string_view text) {
    std::string lines;
    while (!text.empty()) lines += (lines.empty() ? "" : "\n") + html_text(take_line(text));
    return "<pre>" + lines + "</pre>";
}

std::string html_quote(const Exercise& exercise, const CriterionMark& mark, Audience audience) {
    const Scenario& scenario = exercise.scenario;
    const SourceLine& where = mark.fault.where;
    if (mark.fault.code.empty() || where.file == scenario.file.name) return "";
    // A program writes its own recording, and could pass a private input off as its source.
    if (scenario.program && is_withheld(exercise, mark, audience)) return "";
    return fmt::format(R"(<pre><span class="faint">{}{}</span>{}</pre>)",
                       where.file == scenario.source.name ? "" : html_text(where.file) + ":", where.line,
                       html_text(mark.fault.code));
}

std::string html_sheet(std::string_view markup, std::string_view own_style) {
    return fmt::format("<style>{}{}</style>\n<article class=\"sheet\">\n{}</article>\n", sheet_style, own_style,
                       markup);
}

std::string html_document(std::string_view title, std::string_view sheet) {
    return fmt::format(sheet_frame, html_text(title), sheet);
}

}  // namespace warpchalk::grading
