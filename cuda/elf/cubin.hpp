// What ptxas notes in a cubin about the machine code that it made.
#pragma once

#include <string>

#include "sim/model/module_image.hpp"

namespace warpchalk {

// What cannot be read is left out.
MachineCode read_cubin(std::string bytes);

}  // namespace warpchalk
