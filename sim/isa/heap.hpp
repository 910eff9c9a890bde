#pragma once

#include "sim/isa/builtin.hpp"

namespace warpchalk {

// Null if the heap has no room.
Address allocate_on_heap(const BuiltinCall& call, u64 size);
// Reports a pointer that is neither null nor a live result of the above, and gives false.
bool free_on_heap(const BuiltinCall& call, Address address);

}  // namespace warpchalk
