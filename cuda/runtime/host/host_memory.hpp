// The program's own memory, at addresses that may be wild.
#pragma once

#include <vector>

#include "cuda/runtime/traps/touch.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// Whether this process has memory at every one of these addresses.
bool is_mapped(Address address, u64 size);
// The same, and neither end lies where reading faults, as it does at a device's address.
bool is_readable(Address address, u64 size);
// Whether any of these addresses lacks a right: 'r' or 'w'.
bool is_denied(Address address, u64 size, char right);

// The first bytes of a host array, for the recording. Empty if they cannot be read.
std::vector<std::byte> sample_of(Address address, u64 size);

}  // namespace warpchalk::runtime
