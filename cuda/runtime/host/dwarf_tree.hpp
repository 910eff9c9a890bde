// Steps through the tree of the host code's debug information.
#pragma once

#include <elfutils/libdw.h>

#include <map>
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

// The functions of a unit by their addresses, since its tree also has all that its headers declare.
class FunctionIndex {
public:
    explicit FunctionIndex(Dwarf_Die unit) { add_within(unit); }

    std::optional<Dwarf_Die> holding(u64 address) const;

private:
    void add_within(Dwarf_Die parent);

    std::map<u64, Dwarf_Die> by_start_;  // Of each of its ranges.
};

template <typename Visit>
void for_each_child(Dwarf_Die parent, const Visit& visit) {
    Dwarf_Die child;
    for (int ended = dwarf_child(&parent, &child); ended == 0; ended = dwarf_siblingof(&child, &child)) visit(child);
}

}  // namespace warpchalk::runtime
