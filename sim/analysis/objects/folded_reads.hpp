// Even the -G build leaves out arithmetic on a variable that can have no value yet. Only the source shows such a read.
#pragma once

#include "sim/analysis/objects/local_variables.hpp"

namespace warpchalk {

// By the first instruction of each line that computes with a variable before anything can have set it.
std::map<Pc, const LocalVariable*> folded_reads(const Kernel& kernel, const LocalVariables& locals);

}  // namespace warpchalk
