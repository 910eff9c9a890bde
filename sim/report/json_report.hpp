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
// Likewise, with one more field, whose value is JSON already.
std::string json_report(const Report& report, std::string_view name, std::string_view value);
// The text as a JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace warpchalk
