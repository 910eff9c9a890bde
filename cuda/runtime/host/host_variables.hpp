// The variables of the host's own code, from its debug information: those of static storage, and those that are in
// scope anywhere on this thread's stack. One that the optimiser keeps in registers is not seen.
#pragma once

#include <string_view>
#include <vector>

#include "cuda/runtime/host/dwarf_tree.hpp"
#include "cuda/runtime/host/host_lines.hpp"

namespace warpchalk::runtime {

struct HostVariable {
    std::string_view name;
    Dwarf_Die type{};  // Without typedefs and qualifiers. A reference stands for its object, and so does `this`.
    Address address = 0;
    u64 size = 0;  // 0 where it is not known, or need not be the whole of an object.
};

// The session's lock must be held.
std::vector<HostVariable> host_variables(HostLines& lines);

}  // namespace warpchalk::runtime
