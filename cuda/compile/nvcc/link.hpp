// Links objects to our runtime with the host compiler. Device code needs no link of its own: the simulator joins
// PTX modules by name.
#pragma once

#include <string>
#include <vector>

#include "cuda/compile/nvcc/arguments.hpp"
#include "cuda/compile/nvcc/compile_object.hpp"
#include "cuda/compile/nvcc/scratch_folder.hpp"

namespace warpchalk::nvcc {

// Without `-o`.
std::vector<std::string> link_command(const Arguments& arguments, const std::vector<CompiledObject>& objects);

// Gives the linker's warnings. Throws InputError if it fails, and Unsupported where a library such as cuBLAS is the
// cause.
std::string link_program(const Arguments& arguments, const std::vector<CompiledObject>& objects,
                         const ScratchFolder& scratch, const std::string& output);

}  // namespace warpchalk::nvcc
