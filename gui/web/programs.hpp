// The whole programs that the user has pasted or uploaded. Each is a folder in their home, which a link names.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

std::string program_folder(const std::string& name);
std::vector<std::string> program_names();
bool is_program_folder(const std::string& path);
// Whether a compiler is given it, as it is not given a header.
bool is_program_code(const std::string& path);

// Gives its name, which is numbered if another program has it. `files` are as they were saved.
// Throws InputError, and Unsupported past a server's limits.
std::string store_program(Sources files, const std::string& arguments);
void remove_program(const std::string& name);

// As they were typed.
std::string program_arguments_in(const std::string& folder);
void set_program_arguments(const std::string& folder, const std::string& arguments);

// A file with no main() gets a scenario too, which takes the server's compiler.
Target program_target(const std::string& folder, const CompileOptions& compile = {});
// Sources, headers and data, with the target's edits.
Sources program_files(const Target& target);

}  // namespace warpchalk::gui
