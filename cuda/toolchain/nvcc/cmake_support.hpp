// What CMake needs in order to take us for nvcc. It learns the toolkit's folders from `nvcc -v`, and then links with
// the C++ compiler and not with nvcc, so we stand in for that compiler's linker too. cuda/toolkit.cmake lays out the
// folders.
#pragma once

#include <string>
#include <vector>

namespace warpchalk::nvcc {

// The lines with which -v and -dryrun begin.
std::string toolkit_description();
// A link command as -v lists it. CMake takes the first word for the program that links CUDA targets.
std::string listed_link_command(std::vector<std::string> command);

// That program: the host compiler, with the next as its linker. Both give the exit status.
int stand_in_for_link_driver(std::vector<std::string> words);
// Runs the compiler's own `ld`, with our runtime in place of any toolkit's libraries.
int stand_in_for_linker(const std::vector<std::string>& words);

}  // namespace warpchalk::nvcc
