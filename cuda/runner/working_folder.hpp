// Where a program in the sandbox starts.
#pragma once

#include <string>

#include "cuda/sandbox/sandbox.hpp"

namespace warpchalk {

// Makes the empty folder `scratch` look like `original`, as far as the sandbox may read that, so that a program finds
// its data. Small files are copied, since it may write them again; the rest are links.
void fill_working_folder(const std::string& scratch, const std::string& original, const Sandbox& sandbox);

}  // namespace warpchalk
