// How warpchalk ends.
#pragma once

#include "sim/model/report.hpp"

namespace warpchalk {

inline constexpr int exit_clean = 0;
inline constexpr int exit_failed = 1;  // An error was found, or the program failed or was interrupted.
inline constexpr int exit_not_started = 2;
inline constexpr int exit_unsupported = 3;  // Something was left unchecked.

inline int exit_status(const Report& report) {
    if (!report.unsupported.empty() || !report.unchecked.empty()) return exit_unsupported;
    return report.has_errors() || report.exit_code != 0 || report.interrupted ? exit_failed : exit_clean;
}

}  // namespace warpchalk
