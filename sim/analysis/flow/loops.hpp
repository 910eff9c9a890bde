// The loops of a kernel's code.
#pragma once

#include <vector>

#include "sim/analysis/flow/code_paths.hpp"

namespace warpchalk {

struct Loop {
    Pc head = 0;
    CodeSet body;
    CodeSet own;       // Without the loops inside it.
    SourceLine where;  // Of its condition or, if it has none, of its jump back.
    bool has_exit = false;
};

// Each comes before those that lie inside it.
std::vector<Loop> loops_of(const Kernel& kernel);

}  // namespace warpchalk
