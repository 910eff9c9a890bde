// A condition with `&&`, `||` or `?:` in it is compiled to several branches, and a textbook counts it as one.
#pragma once

#include "sim/decode/flow_graph.hpp"

namespace warpchalk {

// As written, the parts compute a value, and one last branch acts on it. Only that one is counted.
void count_conditions_as_written(const FlowGraph& graph, Kernel& kernel);
// Optimised, each part jumps straight to an outcome. The condition diverges if lanes reach both.
void count_optimised_conditions(const FlowGraph& graph, Kernel& kernel);

}  // namespace warpchalk
