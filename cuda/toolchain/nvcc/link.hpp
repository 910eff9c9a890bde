// Links objects to our runtime with the host compiler. The simulator joins PTX modules by name, so nvlink is run only
// for what it refuses.
#pragma once

#include <string>
#include <vector>

#include "cuda/toolchain/nvcc/arguments.hpp"
#include "cuda/toolchain/nvcc/compile_object.hpp"

namespace warpchalk::nvcc {

// Without `-o`.
std::vector<std::string> link_command(const Arguments& arguments, const std::vector<CompiledObject>& objects);

// Whether the command names all that the result depends on: no library or object of the user's takes part.
bool links_only_cached_objects(const Arguments& arguments, const std::vector<CompiledObject>& objects);

struct DeviceLink {
    std::string warnings;
    // One symbol of each object that it used. A library's member that only device code calls is else left out.
    std::vector<std::string> needed_symbols;
};

// Throws InputError for nvlink's errors.
DeviceLink check_device_link(const Arguments& arguments, const std::vector<CompiledObject>& objects);

struct LinkedFile {
    std::string bytes;
    std::string warnings;
};

// Throws InputError if a linker fails. A library's function that we lack is refused when it is called.
LinkedFile link_program(const Arguments& arguments, const std::vector<CompiledObject>& objects);

}  // namespace warpchalk::nvcc
