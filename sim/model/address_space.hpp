// Where things lie in the generic address space. Arrays are far apart, so an overrun never lands in a neighbour.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk {

// Ranges that Linux leaves unmapped, so that a host dereference of device memory faults.
inline constexpr Address device_addresses_begin = 0x2000'0000'0000;
inline constexpr Address variable_addresses_begin = 0x4800'0000'0000;  // __device__ and __constant__ variables.
inline constexpr Address heap_addresses_begin = 0x4c00'0000'0000;      // `malloc` in a kernel.
inline constexpr Address device_addresses_end = 0x4e00'0000'0000;
inline constexpr Address function_window = 0x4e00'0000'0000;
inline constexpr Address param_window = 0x4e80'0000'0000;
inline constexpr Address shared_window = 0x4f00'0000'0000;
inline constexpr u64 window_bytes = u64{1} << 32;
// A local address spells out its array and its frame, and needs more bits than a host address has.
inline constexpr Address local_window = u64{1} << 60;

// Constant memory counts as global here: its Region tells them apart.
constexpr Space space_of(Address address) {
    if (address - shared_window < window_bytes) return Space::shared;
    if (address >> 60 == local_window >> 60) return Space::local;
    if (address - param_window < window_bytes) return Space::param;
    return Space::global;
}

// Hands out addresses, 256-byte aligned as on hardware, and never the same one twice, so that a stale pointer
// stays recognisable. The gaps narrow as the range fills.
class AddressPlan {
public:
    explicit AddressPlan(Address begin = device_addresses_begin, Address end = variable_addresses_begin)
        : next_(begin), end_(end) {}

    // Throws Unsupported when the range is used up.
    Address take(u64 bytes);

private:
    Address next_;
    Address end_;
    u64 taken_ = 0;
};

// One array with bounds of its own: an allocation, or a shared, constant, local or parameter array.
struct Region {
    Space space = Space::global;
    Address begin = 0;
    u64 size = 0;
    // Global and constant: the Allocation's index. Shared and local: the index among the Kernel's arrays of that space.
    u32 id = 0;

    constexpr bool holds(Address address, u64 bytes) const {
        return address - begin <= size && bytes <= size - (address - begin);
    }
    bool operator==(const Region&) const = default;
};

}  // namespace warpchalk
