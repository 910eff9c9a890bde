// A shared array as the tiles that the kernel divides it into: the pointers that it carves from it, or the arrays in a
// struct. Each byte lies in one tile, so of several names for one place the first stands for all.
#pragma once

#include "sim/inspect/arrays.hpp"
#include "sim/inspect/program_source.hpp"

namespace warpchalk::inspect {

// In the order of their addresses, and with the id of the whole. Empty if it is not divided.
std::vector<Array> tiles_of(ProgramSource& source, const Launch& launch, const Array& whole);
// The one that holds the address, or else the one that it has run out of. There must be some.
const Array& tile_at(std::span<const Array> tiles, Address address);

}  // namespace warpchalk::inspect
