// One finding, in the manner of a compiler's error.
#include <fmt/format.h>

#include <algorithm>

#include "sim/report/text_report.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t widest_quoted_line = 140;
constexpr std::size_t most_callers_shown = 8;

Ink ink_of(Severity severity) {
    if (severity == Severity::error) return Ink::red;
    return severity == Severity::warning ? Ink::yellow : Ink::cyan;
}

std::string place_text(const SourceLine& where) {
    return where.known() ? fmt::format("{}:{}", printable(where.file), where.line) : "warpchalk";
}

// The compiler's column says where the statement starts, but nothing says where it ends: mark the rest of the code.
std::string marker_under(std::string_view code, std::size_t offset) {
    const std::size_t shown = display_width(shortened(code, widest_quoted_line));
    std::size_t start = offset < code.size() ? display_width(printable(code.substr(0, offset))) : 0;
    if (start >= shown) start = 0;
    return std::string(start, ' ') + '^' + std::string(std::max<std::size_t>(shown - start, 1) - 1, '~');
}

std::string quoted_line(const SourceLine& where, const Sources& sources, const Palette& palette,
                        std::optional<Ink> marker) {
    const std::string_view line = source_line_text(sources, where);
    const std::string_view code = inspect::code_of(line);
    if (code.empty()) return {};
    const std::string gutter = fmt::format("{:>6} | ", where.line);
    std::string text = palette.paint(Ink::faint, gutter) + shortened(code, widest_quoted_line) + '\n';
    if (!marker) return text;
    const auto indent = static_cast<std::size_t>(code.data() - line.data());
    const std::size_t offset = where.column > indent ? where.column - indent - 1 : 0;
    return text + palette.paint(Ink::faint, fmt::format("{:>{}}", "| ", gutter.size())) +
           palette.paint(*marker, marker_under(code, offset)) + '\n';
}

std::string callers_text(const std::vector<SourceLine>& callers, const Sources& sources, const Palette& palette) {
    std::string text;
    for (const SourceLine& caller : std::span(callers).first(std::min(callers.size(), most_callers_shown))) {
        text += fmt::format("  Called from {}\n", place_text(caller)) + quoted_line(caller, sources, palette, {});
    }
    if (callers.size() > most_callers_shown) {
        text += fmt::format("  ... and from {}\n", counted(callers.size() - most_callers_shown, "more caller"));
    }
    return text;
}

// `wrapped` must measure the label before it is painted.
std::string labelled_paragraph(std::string_view label, Ink ink, std::string_view text, const Palette& palette) {
    const std::string lead = fmt::format("  {} ", label);
    return wrapped(lead, text).replace(2, label.size(), palette.paint(ink, label));
}

// A command is never wrapped, so that it can be pasted.
std::string witness_text(const Witness& witness, const Palette& palette) {
    const auto paragraph = [&](std::string_view text) {
        return labelled_paragraph("witness:", Ink::cyan, text, palette);
    };
    if (witness.schedules_tried == 0) return paragraph("None was looked for, since the launch did not finish.");
    if (witness.runs.empty()) {
        return paragraph(
            fmt::format("None was found: of the {} tried, no two left different memory after this launch. It is a race "
                        "all the same, and a GPU may run it in yet another order.",
                        counted(witness.schedules_tried, "schedule")));
    }
    std::string text = paragraph(fmt::format("After this launch, {} depends on the schedule.", witness.element));
    for (const Witness::Run& run : witness.runs)
        text += fmt::format("    It is {} with\n      {}\n", printable(run.value), printable(run.command));
    return text;
}

std::string overtaking_text(const Witness& witness, const MissingWait& missing, bool is_freed) {
    if (witness.schedules_tried == 0) return "None was found, since the two could not be run in the other order.";
    if (witness.runs.empty())
        return "None was found: with this run's data, both orders give the same value. It is a race all the same.";
    return fmt::format("Both orders were run. {} is {} in the order of the calls, and {} when {} overtakes {}.",
                       !is_freed && missing.earlier.writes && missing.later.writes
                           ? "Afterwards " + witness.element
                           : "When it is used, " + witness.element,
                       witness.runs[0].value, witness.runs[1].value, missing.later.stream, missing.earlier.stream);
}

}  // namespace

std::string finding_text(const Finding& finding, const Sources& sources, const Palette& palette) {
    const Ink ink = ink_of(finding.severity);
    std::string text = fmt::format("{} {} {}", palette.paint(Ink::strong, place_text(finding.where) + ':'),
                                   palette.paint(ink, fmt::format("{}:", name_of(finding.severity))),
                                   palette.paint(Ink::strong, name_of(finding.kind)));
    if (!finding.kernel.empty()) text += ", in kernel " + shortened(finding.kernel, 60);
    text += '\n' + quoted_line(finding.where, sources, palette, ink) + wrapped("  ", finding.message);
    for (const std::string& detail : finding.details) text += wrapped("  ", detail);
    text += callers_text(finding.callers, sources, palette);
    for (const RelatedLine& related : finding.related) {
        text += related.where.known()
                    ? labelled_paragraph(place_text(related.where) + ':', Ink::strong, related.message, palette)
                    : wrapped("  ", related.message);
        text += quoted_line(related.where, sources, palette, {}) + callers_text(related.callers, sources, palette);
    }
    if (!finding.advice.empty()) text += labelled_paragraph("help:", Ink::green, finding.advice, palette);
    if (!finding.witness) return text;
    if (!finding.missing_wait) return text + witness_text(*finding.witness, palette);
    return text + labelled_paragraph("witness:", Ink::cyan,
                                     overtaking_text(*finding.witness, *finding.missing_wait,
                                                     finding.kind == FindingKind::use_after_free),
                                     palette);
}

}  // namespace warpchalk
