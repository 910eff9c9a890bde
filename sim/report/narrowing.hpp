// A report of some kernels only, for `check --kernel`.
#pragma once

#include <span>
#include <string>

#include "sim/model/report.hpp"

namespace warpchalk {

// Keeps those kernels' launches and findings, and the host's findings; a remark counts what is left out. A name may
// lack its namespaces and template arguments. If one names no kernel that ran, all is kept, and that one is
// `unchecked`.
void narrow_to_kernels(Report& report, std::span<const std::string> names);

}  // namespace warpchalk
