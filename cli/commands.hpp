// The commands. Each has a file of its own, in which it declares its options and says how it is run.
#pragma once

#include <vector>

#include "cli/command.hpp"

namespace warpchalk::cli {

void declare_view(Command& command);
void declare_check(Command& command);
void declare_trace(Command& command);
void declare_compare(Command& command);
void declare_export(Command& command);
void declare_site(Command& command);
void declare_serve(Command& command);
void declare_grade(Command& command);
void declare_new(Command& command);
void declare_list(Command& command);
void declare_doctor(Command& command);

// In the order of the help. Their options write to `request`.
std::vector<Command> declared_commands(Request& request);

// For the scripts in packaging/: prints what the last of these words could become, one to a line.
int print_completions(const std::vector<std::string>& words);

// `view` falls back on this where there is no display.
int run_trace_command(const Request& request);

}  // namespace warpchalk::cli
