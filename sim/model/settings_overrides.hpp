// What the user has asked for, over and above what a scenario, a page or a recording says.
#pragma once

#include <optional>
#include <string>

#include "sim/model/settings.hpp"

namespace warpchalk {

struct SettingsOverrides {
    std::optional<std::string> machine;
    std::optional<Build> build;  // A recording keeps the build that it was made with.
    std::optional<Schedule> schedule;
    std::optional<u64> seed;
    std::optional<Checks> checks;

    bool any() const { return machine || build || schedule || seed || checks; }

    Settings over(const Settings& settings) const {
        Settings result{machine.value_or(settings.machine),
                        build.value_or(settings.build),
                        schedule.value_or(settings.schedule),
                        seed.value_or(settings.seed),
                        settings.checks,
                        settings.turns};
        // Chosen turns name moments of one order of execution, and mean nothing in another.
        if (result != settings) result.turns.clear();
        result.checks = checks.value_or(settings.checks);
        return result;
    }
};

}  // namespace warpchalk
