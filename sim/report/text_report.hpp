// A report as a person reads it: findings in the manner of a compiler's errors, and then what each kernel cost.
#pragma once

#include <string>

#include "sim/report/report.hpp"
#include "sim/report/terminal_text.hpp"

namespace warpchalk {

struct TextReportOptions {
    Palette palette;
    // List every line that touches memory, as a lesson wants, and not only those that waste traffic or diverge.
    bool every_line = false;
};

std::string text_report(const Report& report, const TextReportOptions& options = {});
std::string finding_text(const Finding& finding, const Sources& sources, const Palette& palette = {});

}  // namespace warpchalk
