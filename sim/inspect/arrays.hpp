// How an address gets the user's names: "y[17]", "s[3][1]", "p[3].vx". No name is ever invented.
// Describing an array may parse the -G build and the source, so keep the result rather than ask at every step.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/machine/warp_view.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::inspect {

struct Array {
    std::string name;  // Empty when the user's name for it is not known: see `array_title`.
    Space space = Space::global;
    u32 id = 0;  // The Region's.
    Address begin = 0;
    u64 bytes = 0;
    // Where `name[0]` lies. It differs from `begin` when the kernel was passed a pointer into the middle.
    Address origin = 0;
    ElementType element;
    std::vector<u64> extents;  // {8, 4} for `s[8][4]`; empty for a one-dimensional array.
    bool scalar = false;       // A variable that is no array, and takes no subscript.
    bool read_only = false;    // Constant memory, or reached only through a pointer to const.
    SourceLine declared_at;    // Or allocated.
    bool freed = false;
    SourceLine freed_at;
    // Only of a CUDA array: the elements that follow each row, which `extents` counts and the user does not.
    std::optional<u64> row_padding;

    // The size of an element; where the type is unknown, the width of the access at hand.
    u32 element_size(u32 width) const { return element.size != 0 ? element.size : (width != 0 ? width : 1); }
};

// `allocation` is that of a global or constant region, and otherwise null.
Array describe_array(const Launch& launch, const Region& region, const Allocation* allocation);
Array describe_array(const WarpView& warp, const Region& region);
// An allocation by itself, outside any launch.
Array describe_allocation(const Allocation& allocation, u32 id = 0);

// The arrays that the launch's pointer arguments point into, in parameter order and each once, and then the
// __device__ and __constant__ variables that its code names.
std::vector<Array> launch_arrays(const Launch& launch, std::span<const Allocation> allocations);
// The kernel's shared arrays, in the order of Kernel::shared_arrays.
std::vector<Array> shared_arrays(const Launch& launch);

// Its name, or else a plain description such as "a local array".
std::string array_title(const Array& array);
// Counted from `origin` through all dimensions, and rounded down: it is negative before the array.
s64 element_index(const Array& array, Address address, u32 width);
// "y[17]", "s[3][1]", "p[3].vx", "in[-1]", "counter"; with no name, "element 3 of a local array".
std::string element_name(const Array& array, Address address, u32 width);
// A pointer into an array that has a name: "x", "&x[3]".
std::string pointer_text(const Array& array, Address address);
// The type of what `element_name` names: the field's type for "p[3].vx".
ElementType type_at(const Array& array, Address address, u32 width);
// The value of an access of `bytes.size()` bytes: "9"; "{1, 2, 3, 4}" if it covers several elements.
std::string value_text(const Array& array, Address address, std::span<const std::byte> bytes);
// "1,000 floats", "8 x 4 ints", "3 Particles"; "72 bytes" where the type is unknown.
std::string size_text(const Array& array);

// "scale<<<3, 8>>>(x, y, 18)"
std::string launch_text(const Launch& launch, std::span<const Allocation> allocations);

}  // namespace warpchalk::inspect
