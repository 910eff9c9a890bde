// `--sarif`: finds the report's sources in the user's repository, and writes the file.
#pragma once

#include "cli/request.hpp"
#include "sim/model/report.hpp"

namespace warpchalk::cli {

// Does nothing without --sarif.
void save_sarif_report(const Request& request, const Report& report);

}  // namespace warpchalk::cli
