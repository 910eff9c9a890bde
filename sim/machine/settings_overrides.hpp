// What the user has asked for, over and above what a scenario, a page or a recording says.
#pragma once

#include <optional>
#include <string>

#include "sim/machine/settings.hpp"

namespace warpchalk {

struct SettingsOverrides {
    std::optional<std::string> machine;
    std::optional<Build> build;  // A recording keeps the build that it was made with.
    std::optional<Schedule> schedule;
    std::optional<u64> seed;
    std::optional<Checks> checks;

    Settings over(const Settings& settings) const {
        return {machine.value_or(settings.machine), build.value_or(settings.build),
                schedule.value_or(settings.schedule), seed.value_or(settings.seed), checks.value_or(settings.checks)};
    }
};

}  // namespace warpchalk
