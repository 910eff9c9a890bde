#include "sim/model/settings.hpp"

#include <fmt/format.h>

#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

std::size_t setting_index(std::span<const std::string_view> names, std::string_view name, std::string_view what) {
    for (std::size_t i = 0; i < names.size(); ++i)
        if (names[i] == name) return i;
    const std::vector<std::string> choices(names.begin(), names.end());
    throw InputError(fmt::format("there is no {} '{}'; the choices are {}", what, name, listed(choices)));
}

}  // namespace

std::string_view name_of(Build build) {
    return build_names.at(static_cast<std::size_t>(build));
}
std::string_view name_of(Schedule schedule) {
    return schedule_names.at(static_cast<std::size_t>(schedule));
}
std::string_view name_of(Checks checks) {
    return checks_names.at(static_cast<std::size_t>(checks));
}

Build build_named(std::string_view name) {
    return static_cast<Build>(setting_index(build_names, name, "build"));
}
Schedule schedule_named(std::string_view name) {
    return static_cast<Schedule>(setting_index(schedule_names, name, "schedule"));
}
Checks checks_named(std::string_view name) {
    return static_cast<Checks>(setting_index(checks_names, name, "level of checks"));
}

}  // namespace warpchalk
