// How fast an H100 makes random numbers, by the lines `curand.*` of tests/data/hardware/timing.txt.
#pragma once

#include <curand.h>

#include "cuda/libraries/curand/draw.hpp"
#include "cuda/libraries/library_call.hpp"

namespace warpchalk::curand {

runtime::LibrarySpeed speed_of(curandRngType_t type, const Draw& draw, bool seeds);

}  // namespace warpchalk::curand
