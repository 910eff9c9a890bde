// The bounds of what the host got from malloc or new, as far as glibc's own notes tell. The simulator shares that
// heap, so a copy that overran it would take the report with it.
#pragma once

#include <optional>

#include "sim/base/types.hpp"

namespace warpchalk::runtime {

// The room that the header before `address` claims, if it looks like one of a block in use. It is quick, and unsure.
std::optional<u64> claimed_heap_room(Address address);

// How many bytes the heap block that begins at `address` has room for, if they hold `offset` but not `wanted` more.
// Not known: small blocks of threads other than the first.
std::optional<u64> heap_room_short_of(Address address, u64 offset, u64 wanted);

}  // namespace warpchalk::runtime
