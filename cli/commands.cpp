#include "cli/commands.hpp"

namespace warpchalk::cli {

std::vector<Command> declared_commands(Request& request) {
    std::vector<Command> commands;
    const auto add = [&](const char* name, void (*declare)(Command&)) {
        declare(commands.emplace_back(name, request));
    };
    add("view", declare_view);
    add("check", declare_check);
    add("trace", declare_trace);
    add("compare", declare_compare);
    add("export", declare_export);
    add("site", declare_site);
    add("serve", declare_serve);
    add("grade", declare_grade);
    add("new", declare_new);
    add("list", declare_list);
    add("doctor", declare_doctor);
    return commands;
}

}  // namespace warpchalk::cli
