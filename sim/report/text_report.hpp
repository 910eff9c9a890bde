// A report as a person reads it: findings in the manner of a compiler's errors, and then what each kernel cost.
#pragma once

#include <string>

#include "sim/base/terminal_text.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

struct TextReportOptions {
    Palette palette;
    // List every line that touches memory, as a lesson wants, and not only those that waste traffic or diverge.
    bool every_line = false;
};

std::string text_report(const Report& report, const TextReportOptions& options = {});

// Its parts.
std::string finding_text(const Finding& finding, const Sources& sources, const Palette& palette = {});
std::string findings_text(const Report& report, const Palette& palette = {});
std::string kernel_tables(const Report& report, const TextReportOptions& options = {});
std::string range_table(const Report& report, const Palette& palette = {});
// How the run ended, and then "Found 1 error and 2 notes. Start with race at sum.cu:6."
std::string verdict_text(const Report& report, const Palette& palette = {});

}  // namespace warpchalk
