// Estimates, and two runs side by side, as parts of the JSON report.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/report/contest.hpp"

namespace warpchalk {

nlohmann::ordered_json estimate_json(const KernelEstimate& estimate);
nlohmann::ordered_json work_json(const TimedWork& work);
nlohmann::ordered_json contest_json(const Contest& contest);

}  // namespace warpchalk
