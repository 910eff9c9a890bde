// Steps through the tree of the host code's debug information.
#pragma once

#include <elfutils/libdw.h>

#include <optional>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::runtime {

// 0 if it has none such.
u64 dwarf_number(Dwarf_Die entry, unsigned attribute_name);
// Of a variable, a member or an element: without typedefs and qualifiers. Nothing for `void`.
std::optional<Dwarf_Die> plain_type_of(Dwarf_Die entry);
// The blocks, inlined calls and function that hold the address, innermost first.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die unit, u64 address);

template <typename Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
    Dwarf_Die child;
    for (int ended = dwarf_child(&parent, &child); ended == 0; ended = dwarf_siblingof(&child, &child)) visit(child);
}

}  // namespace warpchalk::runtime
