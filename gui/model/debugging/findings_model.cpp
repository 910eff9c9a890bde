#include "gui/model/debugging/findings_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "gui/model/debugging/differences.hpp"
#include "sim/reference/pattern.hpp"

namespace warpchalk::gui {
namespace {

// "7", or in another file than the finding's "7 of tile.cuh".
std::string line_text(const SourceLine& where, const Finding& finding) {
    const bool elsewhere = !where.file.empty() && where.file != finding.where.file;
    return fmt::format("{}{}", where.line, elsewhere ? " of " + where.file : "");
}

std::string callers_text(const std::vector<SourceLine>& callers, const Finding& finding) {
    constexpr std::size_t most_shown = 8;
    std::string text;
    for (const SourceLine& caller : std::span(callers).first(std::min(callers.size(), most_shown)))
        text += (text.empty() ? " Called from line " : ", from line ") + line_text(caller, finding);
    return text.empty() ? text : text + ".";
}

FindingRow row_for(const Session& session, std::size_t index) {
    const Finding& finding = session.run->report().findings[index];
    FindingRow row{finding.severity, fmt::format("{} · {}", name_of(finding.severity), name_of(finding.kind)),
                   finding.message, index, session.finding == index};
    if (finding.where.known()) row.heading += fmt::format(" · line {}", finding.where.line);
    if (!row.selected) return row;
    for (const std::string& detail : finding.details) row.text += " " + detail;
    row.text += callers_text(finding.callers, finding);
    for (const RelatedLine& other : finding.related)
        row.text += fmt::format("\nLine {}: {}{}", line_text(other.where, finding), other.message,
                                callers_text(other.callers, finding));
    if (!finding.advice.empty()) row.text += "\n" + finding.advice;
    return row;
}

}  // namespace

std::vector<FindingRow> finding_rows(const Session& session) {
    const Report& report = session.run->report();
    std::vector<FindingRow> rows;
    if (!session.failure.empty())
        rows.push_back({Severity::error, "failed · the last good run is shown", session.failure});
    if (!report.unsupported.empty()) rows.push_back({Severity::error, "stopped · not supported", report.unsupported});
    for (const Unchecked& part : report.unchecked)
        rows.push_back({Severity::error, "not checked", fmt::format("{}\nNot checked: {}.", part.why, part.what)});
    for (std::size_t i = 0; i < report.findings.size() && !session.withholding_findings(); ++i) {
        const bool aside = session.current_page() != nullptr && report.findings[i].severity == Severity::note;
        if (!aside || session.finding == i) rows.push_back(row_for(session, i));
    }
    if (const reference::Comparison* wrong =
            session.question_open() || session.withholding() ? nullptr : wrong_result(session))
        rows.push_back({.severity = Severity::warning,
                        .heading = "wrong answer?",
                        .text = reference::verdict_sentence(*wrong) + " Click to see where, and why.",
                        .command = show_wrong_result});
    if (session.target.scenario && session.target.scenario->guess) {
        for (const std::string& remark : report.remarks) rows.push_back({Severity::note, "note · guessed", remark});
    }
    std::ranges::stable_sort(rows, {}, &FindingRow::severity);
    return rows;
}

}  // namespace warpchalk::gui
