// How the addresses of shared and local arrays are made, so that an address alone tells which array it belongs to.
#pragma once

#include "sim/model/address_space.hpp"

namespace warpchalk {

// Shared addresses must fit in 32 bits. Each array stands in the middle of a stretch of its own, at an offset that
// keeps its bank and alignment.
namespace shared_address {

inline constexpr u32 stretch_bits = 22;
inline constexpr u32 max_arrays = (1U << (32 - stretch_bits)) - 2;

constexpr Address of(u32 array, u32 offset) {
    return shared_window + (u64{array + 1} << stretch_bits) + (u64{1} << (stretch_bits - 1)) + offset;
}
constexpr u32 array_of(Address address) {
    return static_cast<u32>((address - shared_window) >> stretch_bits) - 1;
}

}  // namespace shared_address

// A local address holds its array, where its frame starts on the thread's stack, and an offset in that frame.
namespace local_address {

inline constexpr u32 array_shift = 44;
inline constexpr u32 frame_shift = 28;
inline constexpr u32 frame_alignment = 16;
inline constexpr u32 max_arrays = 1U << 16;
inline constexpr u32 max_stack_bytes = 512 * 1024;

constexpr Address of(u32 array, u32 offset) {
    return local_window + (u64{array} << array_shift) + (u64{1} << (frame_shift - 1)) + offset;
}
constexpr Address in_frame(Address address, u32 frame_start) {
    return address + (u64{frame_start / frame_alignment} << frame_shift);
}
constexpr u32 array_of(Address address) {
    return static_cast<u32>(address >> array_shift) & 0xffffU;
}
constexpr u32 frame_start_of(Address address) {
    return (static_cast<u32>(address >> frame_shift) & 0xffffU) * frame_alignment;
}

}  // namespace local_address

}  // namespace warpchalk
