// How findings speak of arrays and of accesses to them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/inspect/arrays.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/model/access_cost.hpp"
#include "sim/model/finding.hpp"

namespace warpchalk {

bool is_scenario_buffer(const inspect::Array& array);
// By the name that the kernel has for it, `in` rather than the host's `d_in`, since that is what its line shows.
inspect::Array array_in(const Launch& launch, const Region& region, const GlobalMemory& memory);
// "reads", "writes", "atomically updates"
std::string_view verb_of(AccessKind kind);
// Points at where the array was allocated or declared, if that is known.
void add_allocation_site(Finding& finding, const inspect::Array& array);
// "float", or "..." where the type is not known: for `sizeof(float)`.
std::string element_type_text(const inspect::Array& array);

}  // namespace warpchalk
