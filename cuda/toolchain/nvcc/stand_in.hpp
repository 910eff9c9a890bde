// Does what an nvcc command line asks, so that the result runs on the simulator.
#pragma once

#include <string>
#include <vector>

namespace warpchalk::nvcc {

// Prints warnings to standard error. Gives the exit status: 0, or with -run the program's own.
// Throws InputError or Unsupported, as build_program does.
int stand_in(const std::vector<std::string>& words);

}  // namespace warpchalk::nvcc
