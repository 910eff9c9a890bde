#include "cli/replay_command.hpp"

#include <fmt/format.h>

#include "sim/base/shell_words.hpp"

namespace warpchalk::cli {

std::string replay_command(const Request& request, const Settings& settings, const std::string& element) {
    std::string command = "warpchalk check";
    const auto add = [&](std::string_view lead, std::string_view value) {
        command += fmt::format(" {}{}", lead, shell_word(value));
    };
    for (const std::string& target : request.target) add("", target);
    if (request.page) add("--page ", std::to_string(*request.page));
    for (const std::string& assignment : request.assignments) add("--set ", assignment);
    for (const std::string& define : request.compile.defines) add("-D ", define);
    for (const std::string& folder : request.compile.include_folders) add("-I ", folder);
    for (const std::string& flags : request.compile.flags) add("--nvcc=", flags);
    if (request.settings.build) add("--build ", name_of(settings.build));
    if (request.settings.machine) add("--machine ", settings.machine);
    if (request.timeout_seconds) add("--timeout ", fmt::format("{}", *request.timeout_seconds));
    add("--schedule ", name_of(settings.schedule));
    if (settings.schedule == Schedule::shuffled) add("--seed ", std::to_string(settings.seed));
    if (!element.empty()) add("--watch ", element);
    if (!request.program_arguments.empty()) command += " --";
    for (const std::string& argument : request.program_arguments) add("", argument);
    return command;
}

}  // namespace warpchalk::cli
