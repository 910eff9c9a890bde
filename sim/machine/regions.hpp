// From a generic address to the array that it belongs to, and its bytes, in any space.
#pragma once

#include <optional>
#include <span>

#include "sim/machine/execution.hpp"

namespace warpchalk {

// Where a byte of a local array lies on its thread's stack.
u32 stack_offset(const Kernel& kernel, const Region& region, Address address);

// The shared array in whose stretch an address lies.
std::optional<Region> shared_region(const Launch& launch, Address address);

// The array that an address lies in or has most plausibly run out of, as the executing warp sees it.
std::optional<Region> region_near(const Execution& execution, Address address);

// On a GPU an address within local, constant or parameter space fits in 32 bits, and a program may keep only those.
// This finds the rest of such an address, and gives any other as it is.
Address widen_cut_address(Execution& execution, const Op& op, Space space, u32 low_bits);
inline Address widened(Execution& execution, const Op& op, Space space, Address address) {
    return address < window_bytes ? widen_cut_address(execution, op, space, static_cast<u32>(address)) : address;
}

// Why an access would be refused. `region` is that near the address.
std::optional<FaultKind> fault_of(const Execution& execution, const std::optional<Region>& region, Address address,
                                  u32 width, AccessKind kind);

// These take bytes that lie within the region, and are not observed.
void read_region(const Execution& execution, const Region& region, u32 lane, Address address,
                 std::span<std::byte> bytes);
void write_region(Execution& execution, const Region& region, u32 lane, Address address,
                  std::span<const std::byte> bytes);

}  // namespace warpchalk
