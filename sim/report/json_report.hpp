// A report for programs to read (docs/report.md).
#pragma once

#include <string>

#include "sim/model/report.hpp"

namespace warpchalk {

struct Contest;

// Bytes that are not UTF-8 become U+FFFD.
std::string json_report(const Report& report);
// Likewise, with the second run of `check --beside`.
std::string json_report(const Report& report, const Report& beside, const Contest& contest);
// The text as a JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace warpchalk
