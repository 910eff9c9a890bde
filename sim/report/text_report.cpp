#include "sim/report/text_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/exit_status.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_findings_shown = 20;
constexpr std::array severities_worst_first{Severity::error, Severity::warning, Severity::note};

// Where the user should look first, since the tables may have pushed it off the screen.
std::string first_error_text(const Report& report) {
    const auto first = std::ranges::find(report.findings, Severity::error, &Finding::severity);
    if (first == report.findings.end() || !first->where.known()) return {};
    return fmt::format(" Start with {} at {}:{}.", name_of(first->kind), printable(first->where.file),
                       first->where.line);
}

std::string tally_text(const Report& report) {
    std::vector<std::string> tallies;
    for (const Severity severity : severities_worst_first) {
        const auto count = static_cast<u64>(std::ranges::count(report.findings, severity, &Finding::severity));
        if (count > 0) {
            tallies.push_back(counted(count, name_of(severity)));
        } else if (severity == Severity::error) {
            tallies.emplace_back("no errors");
        }
    }
    const bool whole = report.unsupported.empty() && !report.interrupted;
    return fmt::format("Found {}{}.", listed(tallies),
                       !whole                     ? " up to that point"
                       : report.unchecked.empty() ? ""
                                                  : " in what was checked");
}

// On one line, which is the report's last.
std::string unchecked_text(const Report& report, const Palette& palette) {
    std::string parts;
    for (const Unchecked& part : report.unchecked) parts += (parts.empty() ? "" : "; ") + printable(part.what);
    return parts.empty() ? "" : palette.paint(Ink::yellow, fmt::format("Not checked: {}.", parts)) + '\n';
}

}  // namespace

std::string findings_text(const Report& report, const Palette& palette) {
    std::string text;
    std::size_t shown = 0;
    for (const Severity severity : severities_worst_first) {
        for (const Finding& finding : report.findings) {
            if (finding.severity != severity || shown == most_findings_shown) continue;
            text += finding_text(finding, report.sources, palette) + '\n';
            ++shown;
        }
    }
    if (shown == report.findings.size()) return text;
    return text + fmt::format("Not shown: {}. `check --json FILE` has them all.\n\n",
                              counted(report.findings.size() - shown, "more finding"));
}

std::string verdict_text(const Report& report, const Palette& palette) {
    std::string text;
    for (const std::string& remark : report.remarks) text += wrapped("", remark);
    for (const Unchecked& part : report.unchecked) text += wrapped("", part.why);
    if (!report.unsupported.empty()) {
        text += palette.paint(Ink::red, "The run stopped at something that warpchalk does not support:") + '\n' +
                wrapped("  ", report.unsupported);
    }
    if (report.interrupted) {
        text += palette.paint(Ink::yellow, "The run was interrupted.") + '\n';
    } else if (report.exit_code != 0 && report.unsupported.empty()) {
        text += fmt::format("The program ended with exit code {}.\n", report.exit_code);
    }
    if (report.lost) return text + unchecked_text(report, palette);
    if (report.launches.empty() && report.unsupported.empty() && report.unchecked.empty()) text += "No kernel ran.\n";
    if (report.settings.checks == Checks::bounds) {
        text += "Races, uninitialised reads, bad arithmetic and overlaps were not looked for (--checks bounds).\n";
    }
    const Ink ink = report.has_errors() ? Ink::red : exit_status(report) == exit_clean ? Ink::green : Ink::strong;
    return text + palette.paint(ink, tally_text(report)) + first_error_text(report) + '\n' +
           unchecked_text(report, palette);
}

std::string text_report(const Report& report, const TextReportOptions& options) {
    return findings_text(report, options.palette) + kernel_tables(report, options) +
           range_table(report, options.palette) + verdict_text(report, options.palette);
}

}  // namespace warpchalk
