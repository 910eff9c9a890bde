// The bounds of the host's own arrays: variables, vectors, and blocks of the heap.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime/host/host_lines.hpp"

namespace warpchalk::runtime {

struct HostArray {
    enum class Kind : u8 { variable, pointer_variable, vector_variable, vector_elements, heap_block };

    Kind kind = Kind::variable;
    std::string name;  // Empty for a block to which no variable points.
    Address address = 0;
    u64 size = 0;  // Of a block: what the C library gave it, which may be a little more than was asked.
    u64 capacity = 0;
    std::string element;  // Its type's name, if that is known.
    u64 element_bytes = 0;
};

// The array that holds this mapped address, if it is known and ends before `wanted` more bytes.
std::optional<HostArray> host_array_short_of(HostLines& lines, Address address, u64 wanted);

// What the variables in scope are, hold or point to, where that is numbers or structs. A `heap_block` is only claimed
// to be one, and a plain number counts as a `variable`.
std::vector<HostArray> host_arrays_in_scope(HostLines& lines);

}  // namespace warpchalk::runtime
