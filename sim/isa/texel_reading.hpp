// The texture unit's reads: checked, told to the observers, and in none of the counts.
#pragma once

#include "sim/isa/texture_footprint.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

// Fills in the words of each tap. A texel that is refused is zeros.
void read_texels(const Op& op, TextureFootprint& footprint, Execution& execution);

}  // namespace warpchalk
