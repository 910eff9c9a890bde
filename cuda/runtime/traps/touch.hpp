// What the host's own code does to memory.
#pragma once

#include "sim/model/address_space.hpp"

namespace warpchalk::runtime {

inline constexpr u64 page_bytes = 4096;

constexpr Address page_of(Address address) {
    return address / page_bytes * page_bytes;
}

// Managed and pinned memory lies below device memory, where neither Linux nor AddressSanitizer puts anything. The same
// bytes are mapped again `alias_distance` higher, and are never protected there.
inline constexpr Address mappings_begin = 0x1800'0000'0000;
inline constexpr Address mappings_end = 0x1a00'0000'0000;
inline constexpr u64 alias_distance = mappings_end - mappings_begin;

constexpr bool is_in_mappings(Address address) {
    return address >= mappings_begin && address < mappings_end;
}

inline Address address_of(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

inline void* pointer_to(Address address) {
    return reinterpret_cast<void*>(address);
}

struct Touch {
    Address address = 0;
    u64 size = 0;
    bool writes = false;
    bool atomic = false;
    bool may_have_gaps = false;  // A compiler loads whole vectors, also for a loop that reads every other element.
};

}  // namespace warpchalk::runtime
