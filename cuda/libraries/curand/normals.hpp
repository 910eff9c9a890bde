// Normals as a GPU makes them, to the last bit.
#pragma once

#include <cstddef>
#include <vector>

#include "cuda/libraries/curand/draw.hpp"
#include "cuda/libraries/curand/shaping.hpp"

namespace warpchalk::curand {

// All the numbers that whole pairs of words make, whatever the draw's count.
std::vector<std::byte> normals_of(const std::vector<u64>& words, Method method, const Draw& draw);

}  // namespace warpchalk::curand
