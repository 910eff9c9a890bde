// A thread's variables, by the names that the source gives them.
// The optimised build keeps no variables: there, only the kernel's parameters are listed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/machine/warp_view.hpp"
#include "sim/source/c_value.hpp"

namespace warpchalk::inspect {

struct Variable {
    std::string name;
    std::string type;   // "const float*"
    std::string value;  // "17", "&x[3]", "{1, 2}"; empty if it has none yet, or none is kept here.
    bool parameter = false;
    bool varies = false;  // Another live lane of the warp has another value.
};

// Those in scope in the innermost function of the user's, just after the warp's step: parameters first, then in the
// order of their declarations. `lane` must be one of the step's active lanes.
std::vector<Variable> variables(const WarpView& warp, u32 lane);
// The same for each of several lanes, lowest first, and quicker: `varies` is left false.
std::vector<std::vector<Variable>> lane_variables(const WarpView& warp, LaneMask lanes);

// Where a variable's value lies: in a register, or else in memory.
struct VariableHome {
    u32 depth = 0;  // Of its frame; the kernel's is 0.
    std::optional<Slot> slot;
    Address address = 0;
    u32 size = 0;
    std::string text;  // As Variable::value.
};

// Empty unless `variables` gives it a value that is kept in one of those.
std::optional<VariableHome> variable_home(const WarpView& warp, u32 lane, std::string_view name);

// As Variable::value has it. What lies in memory is read as the lane sees it now.
std::string variable_text(const WarpView& warp, u32 lane, const Value& value);

}  // namespace warpchalk::inspect
