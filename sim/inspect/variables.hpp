// A thread's variables, by the names that the source gives them.
// The optimised build keeps no variables: there, only the kernel's parameters are listed.
#pragma once

#include <string>
#include <vector>

#include "sim/inspect/c_value.hpp"
#include "sim/machine/warp_view.hpp"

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

// As Variable::value has it. What lies in memory is read as the lane sees it now.
std::string variable_text(const WarpView& warp, u32 lane, const Value& value);

}  // namespace warpchalk::inspect
