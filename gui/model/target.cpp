#include "gui/model/target.hpp"

namespace warpchalk::gui {

Settings SettingsOverrides::over(Settings settings) const {
    settings.machine = machine.value_or(settings.machine);
    settings.build = build.value_or(settings.build);
    settings.schedule = schedule.value_or(settings.schedule);
    settings.seed = seed.value_or(settings.seed);
    settings.checks = checks.value_or(settings.checks);
    return settings;
}

}  // namespace warpchalk::gui
