// A Report as bytes, to pass from one process to another.
#pragma once

#include <string>
#include <string_view>

#include "sim/model/report.hpp"

namespace warpchalk {

std::string encode_report(const Report& report);
// Throws InputError if they are cut short.
Report decode_report(std::string_view bytes);

}  // namespace warpchalk
