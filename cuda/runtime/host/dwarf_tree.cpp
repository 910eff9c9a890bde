#include "cuda/runtime/host/dwarf_tree.hpp"

#include <dwarf.h>

namespace warpchalk::runtime {

u64 dwarf_number(Dwarf_Die entry, unsigned attribute_name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(&entry, attribute_name, &attribute), &value);
    return value;
}

std::optional<Dwarf_Die> plain_type_of(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr) return std::nullopt;
    return dwarf_peel_type(&type, &type) == 0 ? std::optional(type) : std::nullopt;
}

// A lambda or a member of a local class lies within a function whose code does not hold it.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die unit, u64 address) {
    Dwarf_Die child;
    for (int ended = dwarf_child(&unit, &child); ended == 0; ended = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool inlined = tag == DW_TAG_inlined_subroutine;
        const bool is_code = inlined || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        const bool holds = is_code && dwarf_haspc(&child, address) > 0;
        if (inlined && !holds) continue;
        std::vector<Dwarf_Die> scopes = scopes_at(child, address);
        if (holds) scopes.push_back(child);
        if (!scopes.empty()) return scopes;
    }
    return {};
}

void FunctionIndex::add_within(Dwarf_Die parent) {
    for_each_child(parent, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine) return;
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (std::ptrdiff_t next = 0;
             tag == DW_TAG_subprogram && (next = dwarf_ranges(&child, next, &base, &start, &end)) > 0;)
            by_start_.try_emplace(start, child);
        add_within(child);
    });
}

std::optional<Dwarf_Die> FunctionIndex::holding(u64 address) const {
    const auto after = by_start_.upper_bound(address);
    if (after == by_start_.begin()) return std::nullopt;
    Dwarf_Die function = std::prev(after)->second;
    return dwarf_haspc(&function, address) > 0 ? std::optional(function) : std::nullopt;
}

}  // namespace warpchalk::runtime
