// What is known of one piece of global or constant memory, apart from its bytes.
#pragma once

#include <string>
#include <vector>

#include "sim/base/source.hpp"
#include "sim/model/address_space.hpp"

namespace warpchalk {

enum class AllocationKind : u8 {
    device,
    managed,
    pinned,    // Host memory that a kernel may address.
    variable,  // A __device__ variable.
    constant,  // A __constant__ variable.
    heap,      // From `malloc` in a kernel.
};

struct Allocation {
    Address address = 0;
    u64 size = 0;
    AllocationKind kind = AllocationKind::device;
    std::string name;          // A scenario's buffer or a variable's PTX symbol; else the host's name for it, if known.
    std::string element_type;  // "float", where the host knows it.
    SourceLine allocated_at;
    bool freed = false;
    SourceLine freed_at;
    std::vector<u64> extents;  // Only of a CUDA array: in elements, the row's last and without its padding.
};

}  // namespace warpchalk
