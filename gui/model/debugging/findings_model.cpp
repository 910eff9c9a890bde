#include "gui/model/debugging/findings_model.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpchalk::gui {
namespace {

FindingRow row_for(const Session& session, std::size_t index) {
    const Finding& finding = session.run->report().findings[index];
    FindingRow row{finding.severity, fmt::format("{} · {}", name_of(finding.severity), name_of(finding.kind)),
                   finding.message, index, session.finding == index};
    if (finding.where.known()) row.heading += fmt::format(" · line {}", finding.where.line);
    if (!row.selected) return row;
    for (const std::string& detail : finding.details) row.text += " " + detail;
    for (const RelatedLine& other : finding.related) {
        const bool elsewhere = !other.where.file.empty() && other.where.file != finding.where.file;
        row.text +=
            fmt::format("\nLine {}{}: {}", other.where.line, elsewhere ? " of " + other.where.file : "", other.message);
    }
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
    std::ranges::stable_sort(rows, {}, &FindingRow::severity);
    return rows;
}

}  // namespace warpchalk::gui
